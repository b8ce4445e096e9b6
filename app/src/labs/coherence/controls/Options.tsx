// "… on [sockets], quiescing every [period]".
import { sort, union } from "d3";
import { is } from "../../../editor/schema";
import { edit } from "../../../state/actions";
import { reaching, setsItsOwn, valueIn } from "../../../state/reaching";
import { type Picture, periodAt } from "../../../state/session";
import { duration } from "../../../ui/format";
import { Icon } from "../../../ui/Icon";
import { Popover } from "../../../ui/Popover";
import { CountChoice } from "../../../workbench/CountChoice";
import { useField } from "../../../workbench/KeySetting";
import { WorkKeys } from "../../../workbench/WorkKeys";
import { kindOf, setupAt, socketCount } from "../setup";

const PERIOD = "runtime.period_us";
const ROUND_PERIODS_US = [0.1, 1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((decade) => [
  decade,
  2 * decade,
  5 * decade,
]);
/** Periods up to this many times longer or shorter are offered. */
const REACH = 20;

function Period({ picture }: { picture: Picture }) {
  const { scenario, lanes } = picture;
  const field = useField(picture, PERIOD);
  const quiescing = lanes.filter((lane) => setupAt(lane, 0).quiesces);
  const lane = quiescing.find(({ index }) => !setsItsOwn(scenario, index, [PERIOD])) ?? quiescing[0];
  if (!lane || !field || !is(field, "number")) return null;
  const now = Number(valueIn(scenario, lane.index, PERIOD, 0));
  const onDemand = quiescing.every(({ variant }) => periodAt(variant, 0).id === "bi-on-demand");
  const longest = Math.min(now * REACH, field.shape.max ?? Infinity);
  const choices = sort(
    union(
      [now],
      ROUND_PERIODS_US.filter((each) => each >= now / REACH && each <= longest),
    ),
  );
  return (
    <label>
      {onDemand ? "with a tick of" : "quiescing every"}
      <select
        className="select"
        aria-label="Period"
        value={now}
        onChange={(event) => edit(reaching(scenario, lane.index, PERIOD, Number(event.target.value)))}
      >
        {choices.map((each) => (
          <option key={each} value={each}>
            {duration(each / 1e6).replace(/\.0 /, " ")}
          </option>
        ))}
      </select>
    </label>
  );
}

const OF_GENERATED_GRAPH = ["vertices", "edges", "degree_skew", "leaf_pct"];

/** The steps are picked on stage. */
const offers = (name: string, onFile: boolean) =>
  name !== "steps" && !(onFile && OF_GENERATED_GRAPH.includes(name));

export function Options({ picture }: { picture: Picture }) {
  return (
    <>
      {!picture.scenario.trace && (
        <span className="phrase work-settings">
          <Popover label="Settings of the work" className="button quiet icon" face={<Icon name="sliders" />}>
            {() => (
              <div className="settings">
                <WorkKeys picture={picture} offers={offers} />
              </div>
            )}
          </Popover>
        </span>
      )}
      {kindOf(picture) !== "loads" && (
        <CountChoice picture={picture} name="rack.sockets" noun="socket" value={socketCount(picture)} />
      )}
      <Period picture={picture} />
    </>
  );
}
