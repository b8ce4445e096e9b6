// The paging lab's close-ups and studies.

import { valueAt } from "../../../state/document";
import type { Picture } from "../../../state/session";
import type { PaneView } from "../../../workbench/lab";
import { Fault, FaultKey } from "./fault/Fault";
import { Frames, FramesKey } from "./frames/Frames";
import { ranks } from "./ranks";
import { Stripes, StripesKey } from "./Stripes";
import { FaultCurves, FaultCurvesKey } from "./studies/FaultCurves";
import { Threads, ThreadsKey } from "./studies/Threads";
import { Tradeoff, TradeoffKey } from "./studies/Tradeoff";
import { ReferenceTable, ReferenceTableKey, sharesOneTable } from "./table/ReferenceTable";

export const views = (picture: Picture): PaneView[] =>
  [
    // Nobody knows the vertices of a generated graph.
    ...(valueAt(picture.scenario.document, "graph.name") ? [ranks] : []),
    { id: "frames", label: "Frames", View: Frames, Key: FramesKey },
    {
      id: "table",
      label: "Table",
      View: ReferenceTable,
      Key: ReferenceTableKey,
      spans: sharesOneTable(picture),
    },
    { id: "stripes", label: "Stripes", View: Stripes, Key: StripesKey },
    { id: "fault", label: "Fault", View: Fault, Key: FaultKey },
    { id: "curves", label: "Curves", View: FaultCurves, Key: FaultCurvesKey },
    { id: "threads", label: "Threads", View: Threads, Key: ThreadsKey },
    { id: "tradeoff", label: "Trade-off", View: Tradeoff, Key: TradeoffKey },
  ].map((view) => ({ ...view, tellsFailure: true }));
