// What both drawings of the frame cache need.
import type { FrameView, PageRegion, SliceView } from "../../../../engine/generated";
import type { Lane } from "../../../../state/session";
import type { Size } from "../../../../ui/useSize";
import { regionOf } from "../pages";
import type { Grid } from "./layout";

export interface CacheProps {
  lane: Lane;
  slices: SliceView[];
  regions: PageRegion[];
  grid: Grid;
  size: Size;
}

/** While a frame is free, a fault evicts nothing. */
export const isVictim = (slice: SliceView, frame: FrameView) =>
  frame.rank === 0 && slice.used === slice.frames;

export function frameFacts(frame: FrameView, regions: PageRegion[]): string {
  const region = regions.length > 1 && regions[regionOf(regions, frame.page)]?.name;
  return [region, frame.dirty ? "dirty" : "clean", frame.note].filter(Boolean).join(", ");
}
