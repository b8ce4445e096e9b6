// The stage's panel: the host's own nodes, or on a one-node host the chosen process on a modelled server.
import type { Host, Sampled, SampleKind, Tenant } from "../engine/generated";
import { Panel, Plot } from "../traces/Panel";
import { Segmented } from "../ui/Segmented";
import { HostStage, type HostStageProps } from "./HostStage";
import { useLive } from "./store";

const MACHINES = [
  { id: "modelled", label: "Modelled server" },
  { id: "real", label: "This host" },
];

const DOTS: Record<SampleKind, string> = {
  faults: "page faults on remote memory. They do not show bandwidth",
  accesses: "remote data",
  timer: "CPU time spent on remote data. They do not show bandwidth",
};

const IN_CACHE = "Its data fits in the cache, so there is no traffic to draw.";
const ASSUMPTION =
  "This host has one node. The model spreads the threads over two nodes, and puts each page on the node of the " +
  "thread that first touched it.";
const MODEL_MARKS =
  "A cell is 1% of the traffic, in the colour of the node that it comes from. Dots are remote data.";

function keyOf({ machine }: Host, samples: Sampled | null | undefined, marked: Tenant | undefined): string {
  if (machine.links.length === 0)
    return `The cells are the node’s memory, in order: ${marked ? `${marked.name}, other programs` : "programs"}, page cache, free.`;
  if (!samples?.count) return "Traffic between nodes is shown only for a followed process that has samples.";
  return samples.fits_in_cache
    ? IN_CACHE
    : `Dots: ${DOTS[samples.kind]}. Links are inferred from the nodes’ distances.`;
}

interface Props extends Omit<HostStageProps, "machine" | "size"> {
  host: Host;
  canModel: boolean;
}

export function Nodes({ host, canModel, isModelled, ...stage }: Props) {
  const { ticks, index, marked } = stage;
  const samples = ticks[index]?.process?.samples;
  const head = canModel && (
    <Segmented
      label="Machine"
      options={MACHINES}
      value={isModelled ? "modelled" : "real"}
      onChange={(id) => useLive.setState({ prefersModel: id === "modelled" })}
    />
  );
  const modelKey = `${ASSUMPTION} ${samples?.fits_in_cache ? IN_CACHE : MODEL_MARKS}`;
  return (
    <Panel
      title="Nodes"
      area="on-stage"
      head={head || undefined}
      basis={isModelled ? "modelled" : "measured"}
      foot={isModelled ? modelKey : keyOf(host, samples, marked)}
    >
      <Plot>
        {(size) => (
          <HostStage
            key={String(isModelled)}
            machine={(isModelled && host.modelled_machine) || host.machine}
            isModelled={isModelled}
            size={size}
            {...stage}
          />
        )}
      </Plot>
    </Panel>
  );
}
