// The coherence lab: what it adds to the workbench.
import { FailureAtEnd } from "../../workbench/FailureAtEnd";
import type { Lab } from "../../workbench/lab";
import { Options } from "./controls/Options";
import { PaneSettings } from "./controls/PaneSettings";
import { SafeguardFlag } from "./controls/Safeguards";
import { TRAFFIC } from "./fabric/traffic";
import { COUNTS, figures, relabel } from "./figures";
import { details } from "./inspector/details";
import { Summary } from "./inspector/Summary";
import { kindOf } from "./setup";
import { dock, stops } from "./steps";
import { views } from "./views";
import "./coherence.css";

export const coherence: Lab = {
  id: "coherence",
  noun: "scheme",
  noSwapFromNow: "A scheme cannot change during a run, so the new one runs from the start.",
  views,
  figures,
  relabel,
  counts: COUNTS,
  cumulative: (picture) => ["list", "pagerank", "trace"].includes(kindOf(picture)),
  Options,
  PaneSettings,
  PaneFlag: SafeguardFlag,
  Summary,
  useDetails: details,
  dots: () => TRAFFIC,
  charted: (picture) => (kindOf(picture) === "pagerank" ? "progress_pct" : undefined),
  Failure: FailureAtEnd,
  hint: (picture) =>
    kindOf(picture) === "list"
      ? "Pick who steps next, and compare what each socket sees with memory."
      : "Click a socket to inspect or stall it.",
  decision: "stall or resumption",
  workEvent: "first error, or a change in the work",
  stops,
  dock,
  forms: ({ trace }) => [
    { label: "Rack", tables: ["rack", "costs"] },
    { label: "Runtime", tables: ["runtime", "safeguards"] },
    { label: "Workload", tables: [trace ? "trace" : "workload"], runKeys: ["seed"] },
  ],
};
