// Light or dark: the system's choice until the user makes one.
import { create } from "zustand";
import { keptText, readStored, store } from "../state/stored";
import { type Palette, readPalette } from "./palette";

type Theme = "light" | "dark";

const STORAGE_KEY = "numalab.theme";
const systemIsLight = matchMedia("(prefers-color-scheme: light)");
const stillness = matchMedia("(prefers-reduced-motion: reduce)");
const stored = keptText("localStorage", STORAGE_KEY);
let chosen: Theme | null = stored === "light" || stored === "dark" ? stored : null;
/** Large type on white. */
let projector = readStored("projector") === true;

function apply(): { theme: Theme; palette: Palette; reducedMotion: boolean; projector: boolean } {
  const theme = projector ? "light" : (chosen ?? (systemIsLight.matches ? "light" : "dark"));
  document.documentElement.toggleAttribute("data-projector", projector);
  document.documentElement.dataset.theme = theme;
  return { theme, palette: readPalette(), reducedMotion: stillness.matches, projector };
}

export const useTheme = create(apply);

/** A fresh palette makes every canvas draw again. */
export const repaint = () => useTheme.setState(apply());

for (const query of [systemIsLight, stillness]) query.addEventListener("change", repaint);

export function toggleProjector(): void {
  projector = !projector;
  store("projector", projector);
  repaint();
}

export function toggleTheme(): void {
  chosen = useTheme.getState().theme === "light" ? "dark" : "light";
  repaint();
  keptText("localStorage", STORAGE_KEY, chosen);
}

// A canvas keeps the font that it was drawn with.
document.fonts.addEventListener("loadingdone", repaint);
