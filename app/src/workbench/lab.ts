// What a lab brings to the workbench. The player, the charts and the comparison are shared.
import { type ComponentType, createContext, type ReactNode, useContext } from "react";
import type { FormPage } from "../editor/form";
import type { ComparisonRow, MetricInfo, ScenarioView } from "../engine/generated";
import type { Selection } from "../state/selection";
import type { Lane, Picture } from "../state/session";
import { useView } from "../state/view";
import { figure, known, type Maybe } from "../ui/format";
import type { Size } from "../ui/useSize";

export interface PaneProps {
  picture: Picture;
  lane: Lane;
}

export interface PaneViewProps extends PaneProps {
  size: Size;
}

export interface PaneView {
  id: string;
  label: string;
  View: ComponentType<PaneViewProps>;
  Key: ComponentType<{ picture: Picture }>;
  /** It shows a stopped run in its own way, so the pane does not lay the failure's message over it. */
  tellsFailure?: boolean;
  /** One wide pane shows it, for the variant in focus, without figures at its foot. */
  spans?: boolean;
}

export type Views = [PaneView, ...PaneView[]];

/** A selection's heading and details. */
export type Details = [string, ReactNode];

/** A metric as a lab shows it. */
export interface Metric extends MetricInfo {
  /** Where the unit alone does not tell how to write a value. */
  write?: (value: Maybe) => string;
  /** Its values are lower bounds. */
  atLeast?: boolean;
  /** A difference from the baseline would mean nothing. */
  incomparable?: boolean;
}

export function reading({ unit, write, atLeast }: Pick<Metric, "unit" | "write" | "atLeast">, value: Maybe) {
  const text = write?.(value) ?? figure(value, unit);
  return atLeast && known(value) ? `≥ ${text}` : text;
}

/** A short label's explanation starts with the long one. */
export const meaningOf = ({ label, short_label, help }: MetricInfo) =>
  label === short_label ? help : `${label}. ${help}`;

export interface Dot {
  /** In the singular. */
  noun: string;
  /** Unless given, a dot that counts all of a link's events. */
  shape?: string;
  field?: string;
}

export interface Column {
  head: string;
  read: (row: ComparisonRow) => string;
}

export interface DockTab {
  id: string;
  label: string;
  View: ComponentType<{ picture: Picture }>;
}

export interface Lab {
  /** A scenario's key `lab`. The catalog has its name, scenarios, policies, metrics and schema. */
  id: string;
  /** What the panes can show of this scenario. The first is the default. */
  views: (picture: Picture) => Views;
  /** Metric keys for the foot of each pane, most telling first. Those that a run cannot know are skipped. */
  figures: (picture: Picture) => string[];
  /** Ends the sentence "Run …". */
  Options: ComponentType<{ picture: Picture }>;
  /** The editor's tabs, before that of the text. */
  forms: (scenario: ScenarioView) => [FormPage, ...FormPage[]];
  /** A hook. Null if the scenario has no such thing. The workbench explains pages itself. */
  useDetails: (pane: PaneProps, selection: Selection | undefined) => Details | null;
  /** Tells a newcomer what can be clicked. */
  hint: (picture: Picture) => string;
  /** What the marks on stage count. Each has a scale of its own. */
  dots: (picture: Picture) => Dot[];

  /** What it calls a policy. */
  noun?: string;
  /** Why a policy cannot be swapped in mid-run, if it cannot. */
  noSwapFromNow?: string;
  /** A warning at the foot of a pane. */
  PaneFlag?: ComponentType<PaneProps>;
  /** Takes the place of the policy menu at the head of a pane. */
  PaneMenus?: ComponentType<PaneProps>;
  /** A variant's label may name its hardware, so it cannot stand for its policy. */
  labelsNameHardware?: boolean;
  /** A variant's settings beyond its policy's parameters. */
  PaneSettings?: ComponentType<PaneProps>;
  /** Follows the scenario's question in the inspector, while nothing is selected. */
  Summary?: ComponentType<PaneProps>;
  /** Lies over the view of a run that stops, in place of its bare message. */
  Failure?: ComponentType<PaneProps>;
  /** The metric that the chart opens on, where the first of the figures would not do. */
  charted?: (picture: Picture) => string | undefined;
  /** What the chart calls the events that are neither the scenario's nor the work's. */
  decision?: string;
  /** What it calls those of the work. */
  workEvent?: string;
  /** The moments that the player steps between, for a run short enough to follow one by one. */
  stops?: (picture: Picture) => number[];
  /** Whether a second of the run stands for one step, so that moments are numbered, not timed. */
  countsSteps?: (picture: Picture) => boolean;
  /** The dock's first tab, ahead of the chart and the table. */
  dock?: (picture: Picture) => DockTab | undefined;
  /** Whether the figures in mid-run cover all of the run so far. */
  cumulative?: (picture: Picture) => boolean;
  /** Metrics that add up over time. A slower run has less of them so far, so in mid-run they are not compared. */
  counts?: string[];
  /** Null for a metric that means nothing in this scenario. */
  relabel?: (metric: MetricInfo, picture: Picture) => Metric | null;
  /** A head and a subhead for the table, by metric key or `speedup`, where the short label says too little. */
  heads?: (picture: Picture) => Record<string, [string, string?]>;
  /** The table's columns after the metrics. */
  columns?: (picture: Picture) => Column[];
}

export interface LabLoader {
  id: string;
  /** The built-in scenario that it opens on. */
  opening: string;
  /** One line for the header's menu. Unless given, the question of the opening scenario. */
  topic?: string;
  load: () => Promise<Lab>;
  /** Its offer to carry on from a node of another lab's NUMA machine, if that lab models the node's load. */
  onNode?: { label: string; open: (pane: PaneProps, node: number) => Promise<void> };
}

/** Every lab, loaded or not. */
export const LabsContext = createContext<LabLoader[]>([]);

export const LabContext = createContext<Lab | null>(null);

export function useLab(): Lab {
  const lab = useContext(LabContext);
  if (!lab) throw new Error("The workbench needs a lab.");
  return lab;
}

export const useNoun = () => useLab().noun ?? "policy";

/** A view may keep the part that it shows after a dot, as in `fault.repair`. */
export const viewId = (view: string | undefined) => view?.split(".")[0];

export function usePaneView(picture: Picture): PaneView {
  const views = useLab().views(picture);
  const chosen = useView((view) => viewId(view.view));
  return views.find(({ id }) => id === chosen) ?? views[0];
}

/** How many figures fit at the foot of a pane. */
export const FOOT_FIGURES = 4;

/** The lab's metrics: run time, which every lab has, then its main figures, then the rest. */
export function rankedMetrics(lab: Lab, picture: Picture): Metric[] {
  const first = ["runtime_s", ...lab.figures(picture).slice(0, FOOT_FIGURES)];
  const rank = ({ key }: MetricInfo) => (first.includes(key) ? first.indexOf(key) : first.length);
  return picture.entry.metrics
    .flatMap((metric) => (lab.relabel ? (lab.relabel(metric, picture) ?? []) : metric))
    .sort((a, b) => rank(a) - rank(b));
}

/** Whether run times and speed-ups mean anything. */
export const isTimed = (lab: Lab, picture: Picture) =>
  rankedMetrics(lab, picture).some(({ key }) => key === "runtime_s");

/** Those that this picture's frames know. */
export const metricsOverTime = (lab: Lab, picture: Picture) =>
  rankedMetrics(lab, picture).filter(({ key }) => picture.lanes.some(({ run }) => run.has(key)));
