// Light or dark: the system's choice until the user makes one.
import { create } from "zustand";
import { type Palette, readPalette } from "./palette";

type Theme = "light" | "dark";

const STORAGE_KEY = "numalab.theme";
const systemIsLight = matchMedia("(prefers-color-scheme: light)");
const stillness = matchMedia("(prefers-reduced-motion: reduce)");
let chosen = storedTheme();

function storedTheme(): Theme | null {
  try {
    const stored = localStorage.getItem(STORAGE_KEY);
    return stored === "light" || stored === "dark" ? stored : null;
  } catch {
    return null;
  }
}

function apply(): { theme: Theme; palette: Palette; reducedMotion: boolean } {
  const theme = chosen ?? (systemIsLight.matches ? "light" : "dark");
  document.documentElement.dataset.theme = theme;
  return { theme, palette: readPalette(), reducedMotion: stillness.matches };
}

export const useTheme = create(apply);

for (const query of [systemIsLight, stillness])
  query.addEventListener("change", () => useTheme.setState(apply()));

export function toggleTheme(): void {
  chosen = useTheme.getState().theme === "light" ? "dark" : "light";
  useTheme.setState(apply());
  try {
    localStorage.setItem(STORAGE_KEY, chosen);
  } catch {
    // With storage blocked, the choice lasts for this visit.
  }
}

// A canvas keeps the font that it was drawn with, so a fresh palette makes it draw again.
document.fonts.addEventListener("loadingdone", () => useTheme.setState(apply()));
