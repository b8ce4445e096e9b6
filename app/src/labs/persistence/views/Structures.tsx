// An engine's structures at the playhead: drawn for typed statements, and by size for a long run.
import { type Table, TableBehind } from "../../../charts/TableBehind";
import type { AreaView, CellContent, StructureRow } from "../../../engine/generated";
import { KeyItem } from "../../../stage/Key";
import { useCloseUp } from "../../../state/closeUps";
import type { Picture } from "../../../state/session";
import { bytes, capitalised, plural } from "../../../ui/format";
import type { PaneViewProps } from "../../../workbench/lab";
import { ScrollingBody, Sheet, Stopped } from "../../../workbench/sheet/Sheet";
import { isStepped, phaseOf, stepAt } from "../runs";
import { Drawing } from "../stage/structures/Drawing";
import { KindKey } from "../stage/Traffic";

const HOMES = { volatile: "Thrown away after a crash", file: "Kept, in files", allocator: "Kept, in place" };

function Size({ area, largest }: { area: AreaView; largest: number }) {
  return (
    <>
      <strong>
        <span className={`swatch of-${area.traffic}`} /> {capitalised(area.name)}
      </strong>
      <p className="device-size">
        <i className={`of-${area.traffic}`} style={{ width: `${(45 * area.bytes) / largest}%` }} />
        {bytes(area.bytes)}
        {area.unsafe_lines > 0 && <span className="muted">{plural(area.unsafe_lines, "unsaved line")}</span>}
      </p>
    </>
  );
}

function Sizes({ areas }: { areas: AreaView[] }) {
  const largest = Math.max(...areas.map((area) => area.bytes));
  return (
    <div className="device-areas">
      {Object.entries(HOMES).map(([home, title]) => {
        const own = areas.filter((area) => area.home === home);
        return (
          own.length > 0 && (
            <div key={home} data-home={home}>
              <p className="muted">{title}</p>
              {own.map((area) => (
                <Size key={area.name} area={area} largest={largest} />
              ))}
            </div>
          )
        );
      })}
    </div>
  );
}

const sizesTable = (areas: AreaView[]): Table => ({
  title: "Structures at the playhead",
  head: ["Structure", "After a crash", "Bytes", "Unsaved lines"],
  rows: areas.map(({ name, home, bytes, unsafe_lines }) => [name, HOMES[home], bytes, unsafe_lines]),
});

const inWords = (content: CellContent | null) =>
  typeof content?.target === "number" ? `${content.text} → ${content.target}` : (content?.text ?? "");

const cellsTable = (structures: StructureRow[]): Table => ({
  title: "Structures at the playhead",
  head: ["Structure", "Address of the block", "The CPU sees", "The device has", "State", "Recovery finds it"],
  rows: structures.flatMap(({ blocks }) =>
    blocks.flatMap(({ name, address, cells }) =>
      cells.map(({ seen, durable, state, reachable }) => [
        name,
        address,
        inWords(seen),
        inWords(durable),
        state,
        reachable ? "yes" : "no",
      ]),
    ),
  ),
});

export function Structures({ lane }: PaneViewProps) {
  const detail = useCloseUp(lane.run);
  const moment = detail?.persistence;
  // The words go with the picture, which may be a step behind the clock.
  const step = stepAt(lane.run, (detail?.time_s ?? 1) - 1);
  const all = moment?.areas ?? [];
  const hasFiles = all.filter(({ home }) => home === "file").length > 1;
  const areas = all.filter(({ home }) => hasFiles || home !== "file");
  return (
    <Sheet>
      <TableBehind make={() => [step ? cellsTable(moment?.structures ?? []) : sizesTable(areas)]} />
      {step ? (
        <p className="caption device-caption" data-kind={step.kind}>
          {phaseOf(lane.run, step) && <span className="tag">{phaseOf(lane.run, step)}</span>}{" "}
          <strong>{step.text.replace(/\.?$/, ".")}</strong> {step.why}
        </p>
      ) : (
        <Stopped lane={lane} />
      )}
      <ScrollingBody>
        {(room) =>
          step ? (
            moment && <Drawing moment={moment} isDark={step.kind === "crash"} room={room} />
          ) : (
            <Sizes areas={areas} />
          )
        }
      </ScrollingBody>
    </Sheet>
  );
}

const DrawingKey = () => (
  <>
    <p>
      A store goes to the CPU cache first. A flush sends it to the device, and a fence waits until it is
      there.
    </p>
    <KeyItem mark="cell-dirty">dirty: stored, but not flushed</KeyItem>
    <KeyItem mark="cell-flushing">flushed, but not yet fenced</KeyItem>
    <KeyItem mark="cell-awaiting">old bytes; the new ones are in the cache</KeyItem>
    <KeyItem mark="cell-unreached">durable, but recovery would not find it</KeyItem>
    <KeyItem mark="cell-touched">changed by this step</KeyItem>
    <p>
      An arrow is a pointer. A dashed one is only in the cache so far, and a red one leads to freed memory.
    </p>
    <p>Beneath the player, S is a store, F a flush and | a fence.</p>
  </>
);

export const StructuresKey = ({ picture }: { picture: Picture }) =>
  isStepped(picture) ? (
    <DrawingKey />
  ) : (
    <>
      <p>Each structure’s size, once the work under way is done. A crash may lose its unsaved lines.</p>
      <KindKey />
    </>
  );
