// "… on [sockets], quiescing every [period]".
import { sort, union } from "d3";
import { is } from "../../../editor/schema";
import { type Picture, periodAt } from "../../../state/session";
import { duration } from "../../../ui/format";
import { Icon } from "../../../ui/Icon";
import { Popover } from "../../../ui/Popover";
import { Term } from "../../../ui/Term";
import { ChoiceInForce } from "../../../workbench/ChoiceInForce";
import { CountChoice } from "../../../workbench/CountChoice";
import { useField } from "../../../workbench/KeySetting";
import { WorkKeys } from "../../../workbench/WorkKeys";
import { kindOf, setupAt, socketCount } from "../setup";

const PERIOD = "runtime.period_us";
const QUIESCING =
  "Once in this period, each socket drops the stale data from its cache. This is called quiescing.";
const ROUND_PERIODS_US = [0.1, 1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((decade) => [
  decade,
  2 * decade,
  5 * decade,
]);
/** Periods up to this many times longer or shorter are offered. */
const REACH = 20;

function Period({ picture }: { picture: Picture }) {
  const field = useField(picture, PERIOD);
  const quiescing = picture.lanes.filter((lane) => setupAt(lane, 0).quiesces);
  if (quiescing.length === 0 || !field || !is(field, "number")) return null;
  const onDemand = quiescing.every(({ variant }) => periodAt(variant, 0).id === "bi-on-demand");
  const isNear = (each: number, now: number) =>
    each >= now / REACH && each <= Math.min(now * REACH, field.shape.max ?? Infinity);
  const choices = (now: number) =>
    sort(
      union(
        [now],
        ROUND_PERIODS_US.filter((each) => isNear(each, now)),
      ),
    );
  return (
    <span className="phrase">
      {onDemand ? (
        "with a clock tick of"
      ) : (
        <span>
          <Term meaning={QUIESCING}>dropping stale data</Term> every
        </span>
      )}
      <ChoiceInForce
        picture={picture}
        name={PERIOD}
        label="Period"
        lanes={quiescing}
        choices={choices}
        write={(us) => duration(us / 1e6).replace(/\.0 /, " ")}
      />
    </span>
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
