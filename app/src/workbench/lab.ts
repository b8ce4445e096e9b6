// What a lab brings to the workbench. The player, the charts and the comparison are shared.
import { type ComponentType, createContext, useContext } from "react";
import type { MetricInfo } from "../engine/generated";
import type { PaneViewProps } from "../stage/Stage";
import { type Lane, type Picture, useSession } from "../state/session";
import { useView } from "../state/view";

export interface PaneView {
  id: string;
  label: string;
  View: ComponentType<PaneViewProps>;
  Key: ComponentType<{ picture: Picture }>;
}

export interface Lab {
  name: string;
  /** The built-in scenario that the app opens on. */
  opening: string;
  /** What the panes can show. The first is the default. */
  views: [PaneView, ...PaneView[]];
  /** Metric keys for the foot of each pane, most telling first. Those that a run cannot know are skipped. */
  figures: string[];
  /** Ends the sentence "Run … on …". */
  Options: ComponentType<{ picture: Picture }>;
  PageDetails: ComponentType<{ lane: Lane; region: number; cell: number }>;
}

export const LabContext = createContext<Lab | null>(null);

export function useLab(): Lab {
  const lab = useContext(LabContext);
  if (!lab) throw new Error("The workbench needs a lab.");
  return lab;
}

export function usePaneView(): PaneView {
  const { views } = useLab();
  const chosen = useView((view) => view.view);
  return views.find(({ id }) => id === chosen) ?? views[0];
}

/** How many figures fit at the foot of a pane. */
export const FOOT_FIGURES = 4;

/** The catalog's metrics: run time, which every lab has, then the lab's main figures, then the rest. */
export function rankedMetrics(lab: Lab): MetricInfo[] {
  const first = ["runtime_s", ...lab.figures.slice(0, FOOT_FIGURES)];
  const rank = ({ key }: MetricInfo) => (first.includes(key) ? first.indexOf(key) : first.length);
  return (useSession.getState().catalog?.metrics ?? []).toSorted((a, b) => rank(a) - rank(b));
}

/** Those that this picture's frames know. */
export const metricsOverTime = (lab: Lab, { lanes }: Picture) =>
  rankedMetrics(lab).filter(({ key }) => lanes.some(({ run }) => run.has(key)));
