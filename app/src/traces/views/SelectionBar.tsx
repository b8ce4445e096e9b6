// The selection in words, with a way to let go of each part, and to take it to a lab.
import type { Exploration, Focus, Part } from "../../engine/generated";
import { refocus, useExplorer } from "../../state/explorer";
import { sendSelection } from "../../state/opening";
import { Button } from "../../ui/Button";
import { moment, plural } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { useTraceLabs } from "../../workbench/traceLabs";

interface Chip {
  text: string;
  part?: Part;
  ends?: Omit<Focus, "part">;
}

function chips({ part, node, home, source, site, object }: Focus, views: Exploration): Chip[] {
  const { from_s, to_s, pid, tid, from_page, to_page } = part;
  const { names, result } = views.traffic;
  const at = (time: number) => moment(time, result.duration_s);
  const named = [...views.mappings.rows, ...views.pages.rows].find(
    (row) => row.part.from_page === from_page && row.part.to_page === to_page,
  );
  const pages =
    named?.name ??
    `${plural(views.heat.to_page - views.heat.from_page, "page")} from ${views.heat.addresses[0]}`;
  const all = [
    (from_s ?? to_s) !== undefined && {
      text: `${at(from_s ?? 0)} to ${at(to_s ?? result.duration_s)}`,
      part: { from_s: undefined, to_s: undefined },
    },
    pid !== undefined && { text: `Process ${pid}`, part: { pid: undefined } },
    tid !== undefined && { text: `Thread ${tid}`, part: { tid: undefined } },
    (from_page ?? to_page) !== undefined && {
      text: pages,
      part: { from_page: undefined, to_page: undefined },
    },
    object !== undefined && {
      text: views.objects.rows.find((row) => row.object === object)?.name ?? "An object",
      ends: { object: undefined },
    },
    site !== undefined && {
      text: views.code.rows.find((row) => row.site === site)?.name ?? "A line of code",
      ends: { site: undefined },
    },
    node !== undefined && { text: `Accesses from ${names[node]?.toLowerCase()}`, ends: { node: undefined } },
    home !== undefined && { text: `Served by ${names[home]?.toLowerCase()}`, ends: { home: undefined } },
    source !== undefined && {
      text: views.sources[source]?.label ?? "No such source",
      ends: { source: undefined },
    },
  ];
  return all.filter((chip) => chip !== false);
}

export function SelectionBar({ views }: { views: Exploration }) {
  const shown = chips(
    useExplorer((explorer) => explorer.focus),
    views,
  );
  // The explorer's own verdict is the placement lab's.
  const labs = useTraceLabs().filter(({ id }) => id !== "placement");
  const title =
    "Replays the selected times, process, thread and pages in that lab. A selected line of code or object is ignored";
  return (
    <section className="chips selection" aria-label="Selection">
      <strong>
        {views.stride > 1 && "About "}
        {plural(views.total.samples, "sample")}
      </strong>
      {shown.length === 0 && (
        <span className="muted">
          To narrow the views, drag on the timeline, or click a finding, a node or a row.
        </span>
      )}
      {shown.map(({ text, part, ends }) => (
        <Button
          key={Object.keys({ ...part, ...ends }).join()}
          look="chip"
          title="Remove this from the selection"
          onClick={() => refocus(part ?? {}, ends)}
        >
          <span className="clipped">{text}</span>
          <Icon name="close" />
        </Button>
      ))}
      <span className="send-to">
        <span className="muted">Replay in</span>
        {labs.map(({ id, name }) => (
          <Button key={id} title={title} onClick={() => sendSelection(id)}>
            {name}
          </Button>
        ))}
      </span>
    </section>
  );
}
