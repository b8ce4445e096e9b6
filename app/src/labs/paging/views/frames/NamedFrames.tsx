import { nodeColour } from "../../../../theme/palette";
import { clamp, inset } from "../../../../ui/canvas";
import { count, shortCount } from "../../../../ui/format";
import { roving } from "../../../../ui/roving";
import { placedIn, rem } from "../../../../ui/useSize";
import { regionLetter, regionOf, selectPage, shortName, useSelectedPage } from "../pages";
import { type CacheProps, frameFacts, isVictim } from "./cache";
import { itemsOf, placeOf } from "./layout";

export function NamedFrames({ lane, slices, regions, grid, size }: CacheProps) {
  const selected = useSelectedPage();
  const roomy = grid.h >= 58 && grid.w >= 70;
  const longest = Math.max(1, ...slices.flatMap(({ order }) => order.map(({ name }) => name.length)));
  const font = clamp(Math.min(grid.h * 0.36, (grid.w - 14) / longest / 0.65), 12, 52);
  const small = clamp(Math.min(grid.h, grid.w) / 7.5, 11.5, 19);
  const letters = Math.floor((grid.w - 8) / font / 0.62);
  return slices.map((slice, thread) => {
    const items = itemsOf(slice, grid.rows * grid.columns);
    const current = slice.order.find(({ page }) => page === selected) ?? slice.order[0];
    const box = (place: number) => placedIn(inset(placeOf(grid, size, thread, place), roomy ? 3 : 1.5));
    return (
      // biome-ignore lint/suspicious/noArrayIndexKey: a slice's position is its thread
      <div key={thread} className="named-frames" data-roving>
        {grid.label > 0 && (
          <span className="thread" style={{ ...box(0), width: rem(grid.label) }} aria-hidden="true">
            {thread}
          </span>
        )}
        <ol aria-label={`Frames of thread ${thread}, first to go first`}>
          {items.map((item, place) => {
            if (item.kind !== "frame") {
              return (
                // biome-ignore lint/suspicious/noArrayIndexKey: these are places, with no page to go by
                <li key={`place ${place}`} className={item.kind} style={box(place)}>
                  {item.kind === "free" ? "free" : `+${(roomy ? count : shortCount)(item.frames)}`}
                </li>
              );
            }
            const { frame } = item;
            const region = regionOf(regions, frame.page);
            const victim = isVictim(slice, frame);
            const words = `Page ${frame.name}, ${frameFacts(frame, regions)}${victim ? ", next victim" : ""}`;
            return (
              <li key={frame.slot} style={box(place)}>
                <button
                  {...roving(frame === current)}
                  className={`tinted${frame.dirty ? " dirty-page" : ""}${victim ? " victim" : ""}`}
                  style={{ "--hue": nodeColour(Math.max(0, region)), fontSize: rem(small) }}
                  aria-pressed={frame.page === selected}
                  title={words}
                  onClick={() => selectPage(frame.page, lane)}
                >
                  {roomy && <small>{victim ? "next victim" : `frame ${frame.slot}`}</small>}
                  <strong style={{ fontSize: rem(font) }}>
                    {regions.length > 1 && letters > longest + 1 && <small>{regionLetter(region)} </small>}
                    {shortName(frame.name, letters)}
                  </strong>
                  {(roomy || (grid.h >= 36 && frame.note)) && (
                    <small className="clipped">{frame.note ?? " "}</small>
                  )}
                  <span className="visually-hidden">
                    , {frame.dirty ? "dirty" : "clean"}
                    {victim && !roomy && ", next victim"}
                  </span>
                </button>
              </li>
            );
          })}
        </ol>
      </div>
    );
  });
}
