// The frame cache in its policy's order, a slice for each thread.
import { max, sum } from "d3";
import { useState } from "react";
import { TableBehind } from "../../../../charts/TableBehind";
import type { PageRegion, SliceView } from "../../../../engine/generated";
import { KeyItem } from "../../../../stage/Key";
import { useCloseUps } from "../../../../state/closeUps";
import { nodeColour } from "../../../../theme/palette";
import { count, plural } from "../../../../ui/format";
import type { PaneViewProps } from "../../../../workbench/lab";
import { Body, Sheet, Stopped } from "../../../../workbench/sheet/Sheet";
import { setupAt } from "../../setup";
import { regionLetter, regionOf, useSelectedPage } from "../pages";
import { frameFacts, isVictim } from "./cache";
import { DenseFrames } from "./DenseFrames";
import { gridFor } from "./layout";
import { NamedFrames } from "./NamedFrames";
import "./frames.css";

const NAMED = { aspect: 1.4, width: 44, height: 26 };
/** A slice of up to this many frames shows the free ones too. */
const MOST_FREE = 64;
const MOST_REGIONS = 6;

/** The places that a slice would like. */
const placesOf = ({ frames, used, order }: SliceView) =>
  order.length < used ? order.length + 1 : Math.max(used, Math.min(frames, MOST_FREE));

interface Props {
  slices: SliceView[];
  regions: PageRegion[];
}

/** Speaks of the given page if it is in sight, or else of the next victim. */
function Caption({ slices, regions, page }: Props & { page: number | undefined }) {
  const slice = slices.find(({ order }) => order.some((frame) => frame.page === page)) ?? slices[0];
  const frame = slice?.order.find((each) => each.page === page) ?? slice?.order[0];
  if (!slice) return null;
  const thread = slices.length > 1 ? ` of thread ${slices.indexOf(slice)}` : "";
  if (!frame || (frame.page !== page && !isVictim(slice, frame)))
    return `No victim yet: ${plural(slice.frames - slice.used, "frame")}${thread} free`;
  return (
    <>
      {isVictim(slice, frame) ? "Next victim" : `Number ${count(frame.rank + 1)} in line`}
      {thread}: <strong>page {frame.name}</strong>, {frameFacts(frame, regions)}
    </>
  );
}

function Legend({ slices, regions }: Props) {
  const inSight = new Set(slices.flatMap(({ order }) => order.map(({ page }) => regionOf(regions, page))));
  const named = [...regions.entries()].filter(([i]) => regions.length <= MOST_REGIONS || inSight.has(i));
  return (
    regions.length > 1 && (
      <ul className="legend" aria-label="Regions">
        {named.slice(0, MOST_REGIONS).map(([i, { name }]) => (
          <li key={i}>
            <span className="region-letter tinted" style={{ "--hue": nodeColour(i) }}>
              {regionLetter(i)}
            </span>
            <span className="clipped">{name}</span>
          </li>
        ))}
        {named.length > MOST_REGIONS && <li>and {named.length - MOST_REGIONS} more</li>}
      </ul>
    )
  );
}

const orderTable = (slices: SliceView[]) => ({
  title: "Frames at the playhead, first to go first",
  head: ["Thread", "Place", "Page", "Dirty"],
  rows: slices.flatMap(({ order }, thread) =>
    order.map(({ rank, name, dirty }) => [thread, rank + 1, name, dirty ? "yes" : "no"]),
  ),
});

export function Frames({ picture, lane }: PaneViewProps) {
  const details = useCloseUps();
  const selected = useSelectedPage();
  const [hovered, setHovered] = useState<number>();
  const detail = details[lane.run.id];
  if (!detail?.paging) return null;
  const { slices } = detail.paging;
  const { regions: all, frames } = setupAt(lane, detail.asked);
  // Where each thread has a region of its own, the slices already tell them apart.
  const own = slices.every(({ order }, thread) => order.every(({ page }) => regionOf(all, page) === thread));
  const regions = own && all.length === slices.length ? [] : all;
  const places = max(slices, placesOf) ?? 1;
  // A few frames have one size in all panes, so that more memory looks like more.
  const alike = picture.lanes
    .map(({ run }) => details[run.id]?.paging?.slices ?? [])
    .filter(({ length }) => length === slices.length);
  const widest =
    max(
      alike
        .flat()
        .map(placesOf)
        .filter((each) => each <= 2 * places),
    ) ?? places;
  return (
    <Sheet>
      <TableBehind make={() => [orderTable(slices)]} />
      <Stopped lane={lane} />
      <p className="caption changing clipped">
        <Caption slices={slices} regions={regions} page={hovered ?? selected} />
      </p>
      <Body>
        {(size) => {
          const shared = { lane, slices, regions, size };
          const grid = gridFor(size, slices.length, widest, NAMED.aspect);
          return grid.w >= NAMED.width && grid.h >= NAMED.height ? (
            <NamedFrames {...shared} grid={grid} />
          ) : (
            <DenseFrames {...shared} grid={gridFor(size, slices.length, places, 1)} onHover={setHovered} />
          );
        }}
      </Body>
      <p className="spread muted frames-foot aside">
        <span>evicted first → last{slices.length > 1 && ", by thread"}</span>
        <span>
          {count(sum(slices, ({ used }) => used))} of {plural(frames, "frame")},{" "}
          {count(sum(slices, ({ dirty }) => dirty))} dirty
        </span>
      </p>
      <Legend slices={slices} regions={regions} />
    </Sheet>
  );
}

export function FramesKey() {
  return (
    <>
      <p>
        Each cell is a frame of local memory. They run left to right and then down, in the order in which the
        policy would evict.
      </p>
      <KeyItem mark="tinted victim">next victim</KeyItem>
      <KeyItem mark="tinted dirty-page">dirty: written back when evicted</KeyItem>
      <KeyItem mark="free-frame">free frame</KeyItem>
      <p>
        Colour and letter name the page’s region. If there are too many frames, only the first and last are
        shown, and “···” or “+” marks the rest. Click a page for its history.
      </p>
    </>
  );
}
