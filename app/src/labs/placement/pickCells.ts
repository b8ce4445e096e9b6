import { sum } from "d3";

const FEW_REGIONS = 6;

/**
 * Chooses at most `slots` of the regions' cells, evenly spread and in address order. Room goes by the root
 * of a region's size, so that a small, hot region is still seen beside a huge one. Among many regions, as in a
 * recording, the tiny ones would add up and mislead, so those below one slot's worth are left out.
 */
export function pickCells(regions: { bytes: number; cells: number }[], slots: number, nodeCount: number) {
  const shares = regions.map(() => 0);
  const sizes = regions.map(({ bytes }) => bytes);
  const least = regions.length > FEW_REGIONS ? Math.min(sum(sizes) / slots, Math.max(...sizes)) : 0;
  const smallestFirst = regions
    .map((region, index) => ({ ...region, index }))
    .filter(({ bytes }) => bytes >= least)
    .sort((a, b) => a.bytes - b.bytes);
  let [slotsLeft, weightLeft] = [slots, sum(smallestFirst, ({ bytes }) => Math.sqrt(bytes))];
  for (const [rank, { bytes, cells, index }] of smallestFirst.entries()) {
    const fair = Math.round((slotsLeft * Math.sqrt(bytes)) / weightLeft) || 0;
    const share = Math.min(
      cells,
      slotsLeft,
      Math.max(fair, smallestFirst.length - rank <= slotsLeft ? 1 : 0),
    );
    shares[index] = share;
    slotsLeft -= share;
    weightLeft -= Math.sqrt(bytes);
  }
  return regions.flatMap(({ cells }, region) => {
    const share = shares[region] ?? 0;
    return Array.from({ length: share }, (_, slot) => {
      const [first, next] = [Math.floor((slot * cells) / share), Math.floor(((slot + 1) * cells) / share)];
      // A plain stride can fall in step with interleaving and show every page on one node.
      const offset = (((slot - first) % nodeCount) + nodeCount) % nodeCount;
      return { region, cell: first + (offset < next - first ? offset : (slot * 7) % (next - first)) };
    });
  });
}
