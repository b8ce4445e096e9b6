// The device in address order, by how often its lines have been written.
import { max, maxIndex } from "d3";
import { CanvasView } from "../../../charts/CanvasView";
import { TableBehind } from "../../../charts/TableBehind";
import { Ramp } from "../../../stage/Key";
import { packCells } from "../../../stage/scene";
import { useCloseUp } from "../../../state/closeUps";
import type { Picture } from "../../../state/session";
import { select } from "../../../state/view";
import { useTheme } from "../../../theme/theme";
import { type Context, fillBox, inset, strokeBox } from "../../../ui/canvas";
import { bytes, count, plural } from "../../../ui/format";
import type { Size } from "../../../ui/useSize";
import type { PaneViewProps } from "../../../workbench/lab";
import { Body, Sheet } from "../../../workbench/sheet/Sheet";

const DEVICE = { kind: "node", node: 2 } as const;

const mostWorn = ({ lanes }: Picture) =>
  Math.max(2, max(lanes, ({ run }) => run.result.metrics.hottest_line_stores) ?? 0);

export function Wear({ picture, lane }: PaneViewProps) {
  const { palette } = useTheme();
  const detail = useCloseUp(lane.run);
  const now = detail?.persistence;
  if (!now) return null;
  const [wear, areas] = [detail.read(now.wear), detail.read(now.cell_areas)];
  const areaOf = (cell: number) => now.areas[areas[cell] ?? -1]?.name ?? "free space";
  const worst = maxIndex(wear);
  const paint =
    ({ width, height }: Size) =>
    (context: Context) => {
      const cellAt = packCells({ x: 3, y: 3, w: width - 6, h: height - 6 }, wear.length);
      const top = Math.log(mostWorn(picture));
      for (const [cell, stores] of wear.entries()) {
        if (stores > 0) fillBox(context, cellAt(cell), 0, palette.load(20 + (80 * Math.log(stores)) / top));
        else
          fillBox(context, inset(cellAt(cell), areas[cell] === -1 ? cellAt(cell).w / 3 : 0), 0, palette.line);
      }
      if (wear[worst]) strokeBox(context, inset(cellAt(worst), -3), 3, palette.text, 1.5);
    };
  const table = () => [
    {
      title: "Wear at the playhead",
      head: ["Address", "Holds", "Most stores to a line"],
      rows: [...wear].flatMap((stores, cell) =>
        stores > 0 ? [[cell * now.cell_bytes, areaOf(cell), stores]] : [],
      ),
    },
  ];
  return (
    <Sheet>
      <TableBehind make={table} />
      <p className="caption changing">
        <strong>
          {wear[worst]
            ? `The most worn line, in ${areas[worst] === -1 ? "" : "the "}${areaOf(worst)}, has had ${plural(wear[worst], "store")}.`
            : "Nothing has been stored yet."}
        </strong>{" "}
        A cell is {bytes(now.cell_bytes)}.
      </p>
      <Body>
        {(size) => (
          <CanvasView
            label="Wear of the device"
            size={size}
            paint={paint(size)}
            pick={() => DEVICE}
            move={() => DEVICE}
            onChoose={(part) => select(part, lane.index)}
          />
        )}
      </Body>
    </Sheet>
  );
}

export const WearKey = ({ picture }: { picture: Picture }) => (
  <>
    <p>
      Writing wears the device out. Addresses run left to right and then down. A cell’s colour shows the
      stores to its most written line, on a logarithmic scale:
    </p>
    <Ramp look="wear" from="1 store" to={count(mostWorn(picture))} />
    <p>Grey cells have not been written since the database was loaded, and small specks are free space.</p>
  </>
);
