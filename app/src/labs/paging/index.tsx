// The remote paging lab: what it adds to the workbench.
import type { Lab } from "../../workbench/lab";
import { Options } from "./controls/Options";
import { PaneMenus } from "./controls/PaneMenus";
import { PaneSettings } from "./controls/PaneSettings";
import { Loss } from "./Ending";
import { COUNTS, figures, relabel } from "./figures";
import { details } from "./inspector/details";
import { Summary } from "./inspector/Summary";
import { Rack } from "./rack/Rack";
import { RackKey } from "./rack/RackKey";
import { stops } from "./stops";
import { views } from "./views";
import "./paging.css";

export const paging: Lab = {
  id: "paging",
  views: (picture) => [
    { id: "rack", label: "Rack", View: Rack, Key: RackKey, tellsFailure: true },
    ...views(picture),
  ],
  figures,
  relabel,
  counts: COUNTS,
  Options,
  PaneMenus,
  PaneSettings,
  Summary,
  Failure: Loss,
  useDetails: details,
  dots: () => [{ noun: "packet" }],
  hint: () => "Click a server to fail, slow or replace it.",
  decision: "detection, rebuild or loss",
  stops: ({ lanes }) =>
    stops(lanes.map(({ run }) => run.result.paging?.table?.map(({ time_s }) => time_s) ?? [])),
  forms: ({ trace }) => [
    { label: "Client", tables: ["client"] },
    { label: "Rack", tables: ["rack", "raid"] },
    { label: "Workload", tables: [trace ? "trace" : "workload"], runKeys: ["seed"] },
  ],
};
