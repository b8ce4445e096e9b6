// What a script can define and call, by lab, and the templates of scenarios/scripts.

const SOURCES = import.meta.glob<string>("../../../../scenarios/scripts/*/*.rhai", {
  query: "?raw",
  import: "default",
  eager: true,
});

/** A template's first line says what it does. */
export const templatesOf = (lab: string) =>
  Object.entries(SOURCES)
    .filter(([path]) => path.includes(`/scripts/${lab}/`))
    .map(([, source]) => ({
      source,
      title: source.slice("// ".length, source.indexOf("\n")).replace(/\.\s*$/, ""),
    }));

const SHARED: [string, string][] = [
  ["fn start()", "Called once, at the start. Put your state in this, as in this.seen = []."],
  ["random(n)", "A random number from 0 to n − 1. The same seed gives the same numbers."],
];

export const REFERENCE: Record<string, [string, string][]> = {
  placement: [
    ["fn place(touch)", "Called when a page is first touched. Return the node to put it on."],
    [
      "fn sample(access)",
      "Called for each sampled access. Defining it turns sampling on, which costs the threads time.",
    ],
    ["fn fault(access)", "Called when a page that you marked is used."],
    ["fn tick()", "Called once a second, unless you change the round in the settings."],
    [".page .node .thread .write", "The fields of a touch or an access. The node is where the thread runs."],
    ["migrate(page, node), replicate(page)", "Move a page, or copy it to every node with threads."],
    ["mark(page), move_thread(thread, node)", "Make a page’s next use fault; move a thread."],
    ["remember(page, n), recall(page)", "Store and read one whole number for each page. It starts at 0."],
    ["nodes(), pages(), threads(), now()", "How many there are, each numbered from 0; the seconds so far."],
    [
      "home(page), free_mib(node), distance(a, b)",
      "A page’s node (−1 if it has none); a node’s free memory; the distance as in numactl -H.",
    ],
    [
      "load(node), local_pct()",
      "How busy a node’s controller was, and the share of local requests, in percent over the last round.",
    ],
    ["print(text)", "Shown in the inspector."],
    ...SHARED,
  ],
  paging: [
    ["fn loaded(page)", "Called when a fault has brought the page in. Pages are numbered from 0."],
    ["fn used(page, write)", "Called on a hit, if policies see every access."],
    ["fn evict()", "Return the page to evict, and remove it from your own state."],
    [
      "push(x), shift(), pop(), len(), discard(x)",
      "Of a list: append, take the first or last, count, remove a number.",
    ],
    ...SHARED,
  ],
};
