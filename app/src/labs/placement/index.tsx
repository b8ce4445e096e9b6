// The placement lab: what it adds to the workbench.
import { KeyItem } from "../../stage/Key";
import type { Lab, Views } from "../../workbench/lab";
import { useDetails } from "./inspector/useDetails";
import { Matrix, MatrixKey } from "./Matrix";
import { MachineKey } from "./machine/MachineKey";
import { MachineStage } from "./machine/MachineStage";
import { Options } from "./Options";
import { PageMap } from "./PageMap";
import { RequestBar } from "./typed/RequestBar";
import { stops, typedText } from "./typed/requests";
import { columns, heads, relabel } from "./wording";
import "./placement.css";

function PageKey() {
  return (
    <>
      <KeyItem mark="">page used only by the node of that colour</KeyItem>
      <KeyItem mark="shared">page used by several nodes</KeyItem>
      <KeyItem mark="unused">page not in use</KeyItem>
      <KeyItem mark="copy">copy of a page</KeyItem>
    </>
  );
}

const VIEWS: Views = [
  {
    id: "machine",
    label: "Machine",
    View: MachineStage,
    Key: ({ picture }) => (
      <MachineKey picture={picture}>
        <PageKey />
      </MachineKey>
    ),
  },
  { id: "matrix", label: "Matrix", View: Matrix, Key: MatrixKey },
  {
    id: "pages",
    label: "Pages",
    View: PageMap,
    Key: () => (
      <>
        <p>
          Addresses rise to the right. Each row is a node, and a page is drawn in the row of the node that
          holds it.
        </p>
        <PageKey />
        <p>Each column shows one page from its range of addresses. “?” marks a page whose node is unknown.</p>
      </>
    ),
  },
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
