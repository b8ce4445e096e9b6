// Opens this lab on the traffic that another lab's node has at the playhead.
import { openText } from "../../state/actions";
import { builtInText } from "../../state/catalog";
import { clock } from "../../state/clock";
import { fetchCloseUp } from "../../state/closeUps";
import { engine } from "../../state/engine";
import { machineOf } from "../../state/session";
import { useView } from "../../state/view";
import { known, percent, quantity } from "../../ui/format";
import type { PaneProps } from "../../workbench/lab";

export async function openNode(
  { picture: { scenario }, lane: { run, variant } }: PaneProps,
  node: number,
): Promise<void> {
  const { nodes } = machineOf(scenario);
  const read = (field: string) => run.node(node, field)(run.frameAt(clock.now()));
  const [busy_pct, wait_ns, bandwidth_gbps] = [read("busy_pct"), read("wait_ns"), read("bandwidth_gbps")];
  if (!(busy_pct >= 0.1))
    throw new Error(
      "Hardly any request reaches this node at this moment. Move the playhead, or choose another node.",
    );
  const detail = await fetchCloseUp(run, clock.now(), new AbortController().signal);
  // Without a matrix of who asks whom, all requests come from one source.
  const matrix = detail.placement && detail.read(detail.placement.matrix);
  const sources = nodes
    .map(({ id }, asker) => ({
      name: `From node ${id}`,
      requests_per_s: Math.round(matrix?.[asker * nodes.length + node] ?? 0),
    }))
    .filter(({ requests_per_s }) => requests_per_s >= 1);
  const rounded = (value: number) => (known(value) ? Number(value.toPrecision(4)) : 0);
  const load = { busy_pct: Math.min(100, rounded(busy_pct)), wait_ns: rounded(wait_ns) };
  const values = {
    title: `Inside node ${nodes[node]?.id}`,
    question: `In “${scenario.title}” under ${variant.label}, this node’s controller is ${percent(busy_pct)} busy, and requests wait ${quantity(wait_ns, "ns")}. What do requests wait for in a channel that is as busy?`,
    "workload.node":
      sources.length > 0 ? { ...load, bandwidth_gbps: rounded(bandwidth_gbps), sources } : load,
  };
  const edits = Object.entries(values).map(([key, value]) => ({ kind: "set" as const, key, value }));
  const { text } = await engine.request({
    kind: "edit",
    text: builtInText({ id: "numa-node", lab: "controller" }) ?? "",
    edits,
  });
  useView.setState({ view: undefined });
  openText(text);
}
