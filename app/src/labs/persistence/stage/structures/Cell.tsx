import type { PlacedCell } from "./rows";

interface Props {
  at: PlacedCell;
  /** Which of the cell's versions it shows: the CPU's or the device's. */
  version: "seen" | "durable";
  /** Of a cell on the device: how far below the cache it lies. */
  fall?: number;
}

function lookOf({ at: { cell }, version }: Props): string {
  if (version === "seen") return cell.state;
  if (cell.state !== "safe") return `awaits-${cell.state}`;
  return cell.reachable ? "safe" : "unreached";
}

export function Cell(props: Props) {
  const { at, version, fall = 0 } = props;
  const { x, y, w, h, cell } = at;
  // A store that is still in the cache is ringed there.
  const isRinged = cell.touched && (version === "seen" || cell.state === "safe");

  return (
    <g
      className={isRinged && version === "durable" ? "structure-cell arrived" : "structure-cell"}
      data-look={lookOf(props)}
      data-unreached={version === "durable" && !cell.reachable}
      data-touched={isRinged}
      style={{ "--fall": `${-fall}px` }}
    >
      <rect x={x} y={y} width={w} height={h} rx={2.5} />
      <text x={x + w / 2} y={y + h / 2}>
        {cell[version]?.text}
      </text>
    </g>
  );
}
