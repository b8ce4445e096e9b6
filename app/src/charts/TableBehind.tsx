// The numbers behind a picture. The export dialog finds them by the place where this stands.
import type { Run } from "../state/run";
import { capitalised } from "../ui/format";

/** Null and NaN are unknown. */
export type Cell = string | number | null | undefined;

export interface Table {
  title: string;
  head: string[];
  rows: Cell[][];
}

const makers = new WeakMap<Element, () => Table[]>();

/** `make` is called only when somebody asks. */
export function TableBehind({ make }: { make: () => Table[] }) {
  return <span hidden data-table ref={(element) => void (element && makers.set(element, make))} />;
}

export const tablesBehind = (element: Element) => makers.get(element)?.() ?? [];

const UNITS: Record<string, string> = { pct: "%", ns: "ns", gbps: "GB/s", bytes: "bytes", per_s: "per s" };

const headOf = (field: string) =>
  capitalised(
    field.replace(/_(pct|ns|gbps|bytes|per_s)$/, (_, unit) => ` (${UNITS[unit]})`).replaceAll("_", " "),
  );

/** What a stage shows at one frame. */
export function stageTables(run: Run, frame: number, name: (node: number) => string): Table[] {
  const { node_fields, link_fields } = run.result.frames;
  return [
    {
      title: "Nodes at the playhead",
      head: ["Node", ...node_fields.map(headOf)],
      rows: Array.from({ length: run.diagram.nodes }, (_, node) => [
        name(node),
        ...node_fields.map((field) => run.node(node, field)(frame)),
      ]),
    },
    {
      title: "Links at the playhead",
      head: ["Link", ...link_fields.map(headOf)],
      rows: run.diagram.links.map(({ from, to }, link) => [
        `${name(from)} to ${name(to)}`,
        ...link_fields.map((field) => run.link(link, field)(frame)),
      ]),
    },
  ];
}
