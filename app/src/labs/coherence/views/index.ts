// The views that suit each kind of work.
import type { Picture } from "../../../state/session";
import type { PaneView, Views } from "../../../workbench/lab";
import { Fabric } from "../fabric/Fabric";
import { FabricKey } from "../fabric/FabricKey";
import { type Kind, kindOf, lacksWrites } from "../setup";
import { bug, clocks, memory } from "../steps";
import { Ages, AgesKey } from "./Ages";
import { Convergence, ConvergenceKey } from "./Convergence";
import { ranks } from "./ranks";
import { Period, Sockets, SweepKey, WorkingSet } from "./Sweep";

const fabric: PaneView = { id: "fabric", label: "Rack", View: Fabric, Key: FabricKey };
const ages: PaneView = { id: "ages", label: "Stale reads", View: Ages, Key: AgesKey, tellsFailure: true };
const error: PaneView = {
  id: "error",
  label: "Convergence",
  View: Convergence,
  Key: ConvergenceKey,
  tellsFailure: true,
};

const SWEEP = { Key: SweepKey, spans: true, tellsFailure: true };
const period: PaneView = { id: "period", label: "Period", View: Period, ...SWEEP };
const sockets: PaneView = { id: "sockets", label: "Sockets", View: Sockets, ...SWEEP };
const workingSet: PaneView = { id: "working-set", label: "Working set", View: WorkingSet, ...SWEEP };

const BY_KIND: Record<Kind, Views> = {
  list: [memory, clocks, bug, fabric, ages],
  "hash-table": [fabric, memory, clocks, ages, period, sockets],
  loads: [fabric, workingSet, period],
  pagerank: [fabric, ranks, error, sockets, ages, period],
  trace: [fabric, ages, period, sockets],
};

export const views = (picture: Picture): Views =>
  lacksWrites(picture) ? [fabric, ages] : BY_KIND[kindOf(picture)];
