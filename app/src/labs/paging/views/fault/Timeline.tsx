// A fault's spans: the client's line, and one for each server asked.
import { group, max, min, scaleLinear, sum } from "d3";
import { fitting } from "../../../../charts/labels";
import type { FaultSpan, FaultStory, SpanKind } from "../../../../engine/generated";
import { KeyItem, Legend } from "../../../../stage/Key";
import { clamp } from "../../../../ui/canvas";
import { number, quantity } from "../../../../ui/format";
import { rem, type Size } from "../../../../ui/useSize";
import { Body } from "../../../../workbench/sheet/Sheet";
import "./timeline.css";

type Look = SpanKind | "unawaited";

const WORDS: Record<Look, string> = {
  evict: "evict",
  parity: "parity",
  requests: "requests",
  network: "network",
  parity_trip: "parity",
  unanswered: "no reply",
  unawaited: "not waited for",
  timeout: "timeout",
  repair: "repair",
};

/** A reply that the client goes on without, as for a spare copy, is no sign of trouble. */
function lookOf({ kind, write_back }: FaultSpan, { spans }: FaultStory): Look {
  const waited = spans.some((span) => span.kind === "timeout" && span.write_back === write_back);
  return kind === "unanswered" && !waited ? "unawaited" : kind;
}

const lengthOf = ({ start_us, end_us }: FaultSpan) => end_us - start_us;

function phasesOf({ spans, victim, page }: FaultStory) {
  const own = spans.filter(({ server, kind }) => server === null && kind !== "evict");
  return [...group(own, ({ write_back }) => write_back)].map(([back, members]) => ({
    from: min(members, ({ start_us }) => start_us) ?? 0,
    to: max(members, ({ end_us }) => end_us) ?? 0,
    wordings: back
      ? [`write back page ${victim?.name}`, "write back", "write"]
      : [`fetch page ${page.name}`, "fetch"],
  }));
}

interface Props {
  story: FaultStory;
  longestUs: number;
  /** That of the whole view, which is the same in all panes. */
  size: Size;
}

function Lines({ story, longestUs, size, body }: Props & { body: Size }) {
  const lines = [...group(story.spans, ({ server }) => server ?? -1)].sort(([a], [b]) => a - b);
  const font = clamp(Math.min(size.width / 44, size.height / 18), 11.5, 17);
  // In em.
  const head = size.width < 400 ? 3.2 : 5.2;
  const width = body.width / font - head - 1.8;
  const phased = body.height / font > 4.6 + 0.9 * lines.length;
  const room = body.height / font - (phased ? 3.1 : 1.6);
  const own = clamp((1.3 * room) / lines.length, 1.4, 3.6);
  const pitch = Math.min((room - own) / Math.max(1, lines.length - 1), 2.8);
  // Thin lines share labels, which keep clear of the client's.
  const every = Math.ceil(0.95 / pitch);
  const x = scaleLinear([0, longestUs], [0, width]).nice(8);
  const ticks = x.ticks(Math.max(2, width / 7));
  const stretch = (from: number, to: number) => ({ left: `${x(from)}em`, width: `${x(to) - x(from)}em` });
  return (
    <div className="timeline" style={{ fontSize: rem(font) }}>
      <div className="phases" hidden={!phased} style={{ marginLeft: `${head}em` }} aria-hidden="true">
        {phasesOf(story).map(({ from, to, wordings }) => (
          <span key={from} style={stretch(from, to)}>
            {fitting(wordings, x(to) - x(from))}
          </span>
        ))}
      </div>
      <table aria-label="Timeline of the fault">
        <tbody>
          {lines.map(([server, spans], i) => (
            <tr key={server} style={{ height: `${server < 0 ? own : pitch}em` }}>
              <th
                scope="row"
                style={{ width: `${head}em` }}
                aria-label={server < 0 ? "Client" : `Server ${server}`}
              >
                <span>
                  {server < 0
                    ? "Client"
                    : (i - Math.ceil(every / 2)) % every === 0 && `${head > 4 ? "Server " : "S"}${server}`}
                </span>
              </th>
              <td>
                {spans.map((span) => {
                  const [look, length] = [lookOf(span, story), quantity(lengthOf(span), "µs")];
                  const word = look === "network" && server >= 0 ? "data" : WORDS[look];
                  const words = `${word}${span.write_back ? " for the write-back" : ""}: ${length} from ${quantity(span.start_us, "µs")}`;
                  return (
                    <span
                      key={`${span.kind} ${span.start_us}`}
                      role="img"
                      className={`span ${look}`}
                      style={stretch(span.start_us, span.end_us)}
                      aria-label={words}
                      title={server < 0 ? words : `Server ${server}, ${words}`}
                    >
                      {(server < 0 || pitch >= 1.35) &&
                        fitting([`${word} ${length}`, word], x(lengthOf(span)))}
                    </span>
                  );
                })}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <div className="ticks" style={{ marginLeft: `${head}em`, width: `${width}em` }} aria-hidden="true">
        {ticks.map((tick) => (
          <span key={tick} style={{ left: `${x(tick)}em` }}>
            {number(tick)}
            {tick === ticks.at(-1) && " µs"}
          </span>
        ))}
      </div>
    </div>
  );
}

export function Timeline(props: Props) {
  const parts = group(
    props.story.spans.filter(({ server }) => server === null),
    ({ kind }) => kind,
  );
  const items = [...parts].map(([kind, spans]) => ({
    look: `span ${kind}`,
    name: WORDS[kind],
    amount: quantity(sum(spans, lengthOf), "µs"),
  }));
  return (
    <>
      <Body>{(body) => <Lines {...props} body={body} />}</Body>
      <Legend label="Where the client’s time goes" items={items} />
    </>
  );
}

export function TimelineKey() {
  return (
    <>
      <p>One page fault, from its start to the thread’s next instruction. All panes use the same scale.</p>
      <KeyItem mark="span evict">take the fault, choose a victim</KeyItem>
      <KeyItem mark="span requests">prepare the requests</KeyItem>
      <KeyItem mark="span network">wait for the network; data on its way</KeyItem>
      <KeyItem mark="span parity">compute or check parity; parity on its way</KeyItem>
      <KeyItem mark="span unanswered">a request with no reply</KeyItem>
      <KeyItem mark="span unawaited">a reply that the client does not wait for</KeyItem>
      <KeyItem mark="span timeout">wait for the timeout</KeyItem>
      <KeyItem mark="span repair">rebuild the missing stripe</KeyItem>
    </>
  );
}
