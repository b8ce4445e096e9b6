// How the user is looking at the scenario. None of this changes a result.
import { create } from "zustand";
import type { Selection } from "./selection";
import { readStored } from "./stored";

export interface View {
  page: "lab" | "diagnose" | "plan" | "traces" | "trial" | "live" | "claims" | "lessons" | "homework";
  /** What the panes show, and what the dock beneath them shows. Unset means the first choice. */
  view?: string;
  dock?: string;
  metric?: string;
  selection?: Selection;
  /** The variant that the inspector speaks of. */
  focus?: number;
  side: "inspector" | "editor" | "script" | null;
  /** Whether swaps and parameters apply from the playhead instead of from the start. */
  fromNow: boolean;
  dialog: "shortcuts" | "share" | "report" | "export" | null;
}

/** In a frame of a course page, without the masthead or the scenario's menus. */
export const isEmbedded = new URLSearchParams(globalThis.location?.search).has("embed");

export const useView = create<View>(() => ({
  page: "lab",
  side: isEmbedded || readStored("projector") ? null : "inspector",
  fromNow: false,
  dialog: null,
}));

export function select(selection: Selection | undefined, focus = useView.getState().focus): void {
  useView.setState(selection ? { selection, focus, side: "inspector" } : { selection, focus });
}

export const isExploring = () => useView.getState().page === "traces";

export const useFromNow = () => useView((view) => view.fromNow);

export const openDialog = (dialog: View["dialog"]) => useView.setState({ dialog });
export const closeDialog = () => openDialog(null);
