// The VM mapping lab: what it adds to the workbench.
import { machineOf, type Picture } from "../../state/session";
import type { Lab, Views } from "../../workbench/lab";
import { MachineChoice } from "../../workbench/MachineChoice";
import { AddVm } from "./AddVm";
import { details } from "./inspector/details";
import { Summary } from "./inspector/Summary";
import { MachineKey } from "./machine/MachineKey";
import { MachineStage } from "./machine/MachineStage";
import { Decisions, DecisionsKey } from "./views/Decisions";
import { MapKey, MapView } from "./views/MapView";
import { Matrices, MatricesKey } from "./views/Matrices";
import { Seeds, SeedsKey } from "./views/Seeds";
import { Speeds, SpeedsKey } from "./views/Speeds";
import { Studies, StudiesKey } from "./views/Studies";
import { ofSolo, serverIds } from "./vms";
import "./vm.css";
import "./views/views.css";

const VIEWS: Views = [
  { id: "machine", label: "Machine", View: MachineStage, Key: MachineKey },
  { id: "map", label: "Map", View: MapView, Key: MapKey },
  { id: "vms", label: "VMs", View: Speeds, Key: SpeedsKey },
  { id: "decisions", label: "Decisions", View: Decisions, Key: DecisionsKey },
  { id: "matrices", label: "Rules", View: Matrices, Key: MatricesKey },
  { id: "seeds", label: "Repeat runs", View: Seeds, Key: SeedsKey },
  { id: "studies", label: "Studies", View: Studies, Key: StudiesKey, spans: true },
];

const hasServers = ({ scenario }: Picture) => serverIds(machineOf(scenario)).length > 1;

export const vm: Lab = {
  id: "vm",
  noun: "mapper",
  views: () => VIEWS,
  figures: (picture) => [
    "relative_performance",
    hasServers(picture) ? "off_server_pct" : "local_pct",
    "overbooked_cores",
    "remaps",
  ],
  relabel: (metric) => {
    if (metric.key === "runtime_s") return null;
    return metric.unit === "×" ? { ...metric, unit: "", write: ofSolo } : metric;
  },
  counts: ["remaps", "refused_vms", "copied_bytes"],
  charted: () => "relative_performance",
  decision: "VM moved or refused",
  workEvent: "VM arrives or leaves",
  Options: ({ picture }) => (
    <>
      <MachineChoice picture={picture} />
      <AddVm picture={picture} />
    </>
  ),
  Summary,
  useDetails: details,
  dots: () => [{ noun: "cache line" }],
  hint: (picture) =>
    `Click a VM to inspect it, or drag it to another node.${hasServers(picture) ? " Click a server’s name to zoom in." : ""}`,
  forms: () => [
    { label: "VMs", tables: ["workload"], runKeys: ["duration_s", "seed", "epoch_ms"] },
    { label: "Rules", tables: ["classes", "benefit"] },
    { label: "Machine", tables: ["machine", "cache"] },
  ],
};
