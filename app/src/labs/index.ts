import type { LabLoader } from "../workbench/lab";
import { placement } from "./placement";

const TOPICS = {
  placement: "Which node should hold each page of a program's memory?",
  coherence: "How can CPUs share data when their caches may be out of date?",
  paging: "What happens when pages are kept on other machines, and one fails?",
  vm: "Which cores and memory should each virtual machine get?",
  persistence: "What is left of a database when the power fails?",
  controller: "Why does a request wait inside a memory controller?",
};

/** The app opens on the first. The others' code is fetched when they are first shown. */
export const LABS: [LabLoader, ...LabLoader[]] = [
  { id: "placement", opening: "streamcluster", topic: TOPICS.placement, load: async () => placement },
  {
    id: "coherence",
    opening: "list",
    topic: TOPICS.coherence,
    load: async () => (await import("./coherence")).coherence,
  },
  {
    id: "paging",
    opening: "raid",
    topic: TOPICS.paging,
    load: async () => (await import("./paging")).paging,
  },
  { id: "vm", opening: "cloud", topic: TOPICS.vm, load: async () => (await import("./vm")).vm },
  {
    id: "persistence",
    opening: "crash",
    topic: TOPICS.persistence,
    load: async () => (await import("./persistence")).persistence,
  },
  {
    id: "controller",
    opening: "interference",
    topic: TOPICS.controller,
    load: async () => (await import("./controller")).controller,
    onNode: {
      label: "Look inside its controller",
      open: async (pane, node) => (await import("./controller/fromNode")).openNode(pane, node),
    },
  },
];
