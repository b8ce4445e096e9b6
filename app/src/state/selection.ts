/** The thing being inspected. It is the same thing in every pane. Nodes, links, threads and VMs are indexes. */
export type Selection =
  | { kind: "node"; node: number }
  | { kind: "link"; link: number }
  | { kind: "thread"; thread: number }
  | { kind: "vm"; vm: number }
  | { kind: "request"; request: number }
  | { kind: "command"; clock: number }
  | { kind: "pair"; from: number; to: number }
  | { kind: "page"; region: number; cell: number };

const FIELDS = {
  node: ["node"],
  link: ["link"],
  thread: ["thread"],
  vm: ["vm"],
  request: ["request"],
  command: ["clock"],
  pair: ["from", "to"],
  page: ["region", "cell"],
};

/** As written in a link: `node.2`, `page.0.17`. */
export function selectionKey(selection: Selection): string {
  const values: Record<string, unknown> = selection;
  return [selection.kind, ...FIELDS[selection.kind].map((field) => values[field])].join(".");
}

export function parseSelection(key: string): Selection | undefined {
  const [kind, ...parts] = key.split(".");
  const fields = Object.entries(FIELDS).find(([name]) => name === kind)?.[1];
  if (fields?.length !== parts.length || !parts.every((part) => /^\d{1,12}$/.test(part))) return undefined;
  return { kind, ...Object.fromEntries(fields.map((field, i) => [field, Number(parts[i])])) } as Selection;
}
