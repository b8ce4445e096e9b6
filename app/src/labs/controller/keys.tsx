// What the marks of each view mean.
import { KeyItem } from "../../stage/Key";
import type { Picture } from "../../state/session";
import { Glossed } from "../../ui/Term";
import { Name } from "./Programs";
import { hasPrograms, resultOf } from "./runs";

const Note = ({ children }: { children: string }) => (
  <p>
    <Glossed text={children} />
  </p>
);

function Names({ picture: { lanes } }: { picture: Picture }) {
  const names = lanes[0] ? resultOf(lanes[0].run).names : [];
  return (
    <div className="mc-names">
      {[...names.entries()].map(([source, name]) => (
        <Name key={source} source={source} name={name} />
      ))}
    </div>
  );
}

export const BanksKey = ({ picture }: { picture: Picture }) => (
  <>
    <Note>
      Each queue is in the scheduler’s order, from the left. The queue whose name is bold is being served.
    </Note>
    <KeyItem mark="mc-swatch solid">A row hit: its row is open</KeyItem>
    <KeyItem mark="mc-swatch">A request that must open its row</KeyItem>
    <KeyItem mark="mc-swatch round">A write</KeyItem>
    <Names picture={picture} />
  </>
);

export const TimingKey = ({ picture }: { picture: Picture }) => (
  <>
    <KeyItem mark="mc-swatch hollow">Precharge (PRE) closes a bank’s row</KeyItem>
    <KeyItem mark="mc-swatch">Activate (ACT) opens a row</KeyItem>
    <KeyItem mark="mc-swatch solid">A read or a write, and later its data</KeyItem>
    <Note>Gaps on the data bus are bandwidth that is lost.</Note>
    <Names picture={picture} />
  </>
);

export const ProgramsKey = ({ picture }: { picture: Picture }) => (
  <Note>
    {hasPrograms(picture)
      ? "Each program is also run alone, under FR-FCFS. Its slowdown is its speed alone over its speed here."
      : "These requests come from a list, and no core waits for them. So there are no slowdowns."}
  </Note>
);

export const RingsKey = () => (
  <>
    <KeyItem mark="mc-swatch solid round">
      A flit, in its program’s colour. Outer lanes run clockwise.
    </KeyItem>
    <KeyItem mark="mc-swatch deflected round">A deflected flit</KeyItem>
    <Note>
      Numbered squares are nodes, and node 0 has the controller. Dashed lines are bridges between rings. The
      number beside a stop counts the flits that wait there.
    </Note>
  </>
);

export const CacheKey = ({ picture }: { picture: Picture }) => (
  <>
    <Note>
      Each strip is a stretch of one row, and each mark in it a dirty line. Only a sample is shown. Lines that
      are written back together make row hits.
    </Note>
    <Names picture={picture} />
  </>
);

export const LoadKey = () => (
  <Note>
    The placement lab treats a controller as one queue, with a formula for its wait. The other curves come
    from banks, rows and commands.
  </Note>
);
