// Pages as the views name, place and select them.
import type { PageRegion } from "../../../engine/generated";
import type { Lane } from "../../../state/session";
import { select, useView } from "../../../state/view";
import { letterOf } from "../../../ui/format";

export const pageSelection = (page: number) => ({ kind: "page", region: 0, cell: page }) as const;

export const selectPage = (page: number, lane: Lane) => select(pageSelection(page), lane.index);

export const useSelectedPage = () =>
  useView(({ selection }) => (selection?.kind === "page" ? selection.cell : undefined));

/** -1 if no region holds the page. */
export const regionOf = (regions: PageRegion[], page: number) =>
  regions.findIndex(({ first_page, pages }) => page >= first_page && page < first_page + pages);

/** Tells regions apart without colour. */
export const regionLetter = (region: number) => letterOf(region % 26);

/** Long names are addresses, which differ at their end. */
export const shortName = (name: string, letters: number) =>
  name.length <= letters ? name : `…${name.slice(1 - Math.max(2, letters))}`;
