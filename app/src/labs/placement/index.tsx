import type { Lab, Views } from "../../workbench/lab";
import { useDetails } from "./inspector/useDetails";
import { Matrix, MatrixKey } from "./Matrix";
import { MachineKey } from "./machine/MachineKey";
import { MachineStage } from "./machine/MachineStage";
import { Options } from "./Options";
import { PageMap, PageMapKey } from "./PageMap";
import { RequestBar } from "./typed/RequestBar";
import { stops, typedText } from "./typed/requests";
import { columns, heads, relabel } from "./wording";
import "./placement.css";

const VIEWS: Views = [
  { id: "machine", label: "Machine", View: MachineStage, Key: MachineKey },
  { id: "matrix", label: "Matrix", View: Matrix, Key: MatrixKey },
  { id: "pages", label: "Pages", View: PageMap, Key: PageMapKey },
];

export const placement: Lab = {
  id: "placement",
  Options,
  useDetails,
  relabel,
  heads,
  columns,
  cumulative: ({ faults }) => faults,
  dots: ({ faults }) => [{ noun: faults ? "remote fault" : "request" }],
  hint: ({ scenario }) =>
    `Click a node, link, thread or page to inspect it.${scenario.trace ? "" : " Drag a thread to another node."}`,
  forms: ({ trace }) => [
    { label: "Machine", tables: ["machine"] },
    { label: "Workload", tables: [trace ? "trace" : "workload"], runKeys: ["seed", "epoch_ms"] },
  ],
  figures: () => [
    "latency_ns",
    "local_pct",
    "controller_imbalance_pct",
    "ipc",
    "page_imbalance_pct",
    "migrations",
  ],
  views: () => VIEWS,
  stops,
  dock: (picture) =>
    typedText(picture) ? { id: "requests", label: "Requests", View: RequestBar } : undefined,
};
