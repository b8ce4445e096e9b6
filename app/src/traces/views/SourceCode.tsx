// The program's source, with the traffic that each line makes and the memory that it places.
import type { ReactNode } from "react";
import type { Exploration, ObjectRow, SourceFile, SourceLine } from "../../engine/generated";
import { refocus, useExplorer } from "../../state/explorer";
import { known, percent } from "../../ui/format";
import { Paragraph } from "../../ui/Paragraph";
import { Term } from "../../ui/Term";
import { Panel, Scrolled } from "../Panel";
import { fileName } from "../place";

function Share({ pct, kind }: { pct: number | null; kind: "uses" | "places" }) {
  return (
    <td className={`portion ${kind}`} style={{ backgroundSize: `${pct ?? 0}% 1.1rem` }}>
      {known(pct) && percent(pct)}
    </td>
  );
}

interface LineProps {
  line: SourceLine;
  /** The busiest object that the line first touched. */
  placed: ObjectRow | undefined;
  followsGap: boolean;
}

function Line({ line, placed, followsGap }: LineProps) {
  const { number, text, share_pct, fills_pct, site } = line;
  const isChosen = useExplorer(({ focus }) => focus.site === site);
  // A line that has no traffic of its own in the selection leads to the memory that it placed.
  const choose = () =>
    refocus(
      {},
      site === null ? { site: undefined, object: placed?.object } : { site: isChosen ? undefined : site },
    );
  const content = (
    <>
      <span className="line-number">{number}</span> <code>{text}</code>
    </>
  );
  return (
    <tr className={followsGap ? "after-gap" : undefined}>
      <Share pct={share_pct} kind="uses" />
      <Share pct={fills_pct} kind="places" />
      <th scope="row">
        {site === null && !placed ? (
          <div>{content}</div>
        ) : (
          <button type="button" aria-pressed={isChosen} onClick={choose}>
            {content}
          </button>
        )}
      </th>
    </tr>
  );
}

function Listing({ file: { path, is_at_hand, lines }, objects }: { file: SourceFile; objects: ObjectRow[] }) {
  return (
    <table className="source-listing">
      <thead>
        <tr>
          <th>
            <Term meaning="This line’s own share of the memory traffic.">Traffic</Term>
          </th>
          <th>
            <Term meaning="The share of the traffic that goes to pages which this line touched first. That touch decided which node they are on.">
              Placed
            </Term>
          </th>
          <th title={path}>
            <strong>{fileName(path)}</strong>
            {!is_at_hand && ` Drop ${path} here to see its text.`}
          </th>
        </tr>
      </thead>
      <tbody>
        {lines.map((line, at) => (
          <Line
            key={line.number}
            line={line}
            placed={objects.find(
              ({ first_touch }) => first_touch?.file === path && first_touch.line === line.number,
            )}
            followsGap={is_at_hand && at > 0 && lines[at - 1]?.number !== line.number - 1}
          />
        ))}
      </tbody>
    </table>
  );
}

interface Props {
  views: Exploration;
  /** What would give the busiest code its lines. */
  unnamed: string | null;
  head?: ReactNode;
}

export function SourceCode({ views: { source, objects }, unnamed, head }: Props) {
  const foot = source.length > 0 && "Placed: traffic to the pages that a line touched first.";
  return (
    <Panel title="Source code" area="sources" head={head} foot={foot}>
      {unnamed && <Paragraph className="muted small" role="note" text={unnamed} />}
      {source.length > 0 ? (
        <Scrolled>
          {source.map((file) => (
            <Listing key={file.path} file={file} objects={objects.rows} />
          ))}
        </Scrolled>
      ) : (
        !unnamed && <p className="empty">No line of the source is known for this selection.</p>
      )}
    </Panel>
  );
}
