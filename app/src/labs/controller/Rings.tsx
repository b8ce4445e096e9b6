// The flits on the rings at one clock.
import { sum } from "d3";
import type { RingView } from "../../engine/generated";
import type { Point } from "../../ui/canvas";
import { count, plural } from "../../ui/format";
import { Glossed } from "../../ui/Term";
import type { Size } from "../../ui/useSize";
import type { PaneViewProps } from "../../workbench/lab";
import { Body, Sheet, Unavailable } from "../../workbench/sheet/Sheet";
import { Frame, hue, LEAST_LETTERS, letterSize } from "./Drawing";
import { useMoment } from "./runs";

/** A ring on screen. `at` gives the point so many stops round it, and so far outside its line. */
interface Placed {
  ring: RingView;
  centre: Point;
  radii: Point;
  at: (position: number, outward?: number) => Point;
}

function placed(ring: RingView, centre: Point, radii: Point, firstAngle: number): Placed {
  const at = (position: number, outward = 0) => {
    const angle = firstAngle + (2 * Math.PI * position) / ring.stops.length;
    return {
      x: centre.x + (radii.x + outward) * Math.cos(angle),
      y: centre.y + (radii.y + outward) * Math.sin(angle),
    };
  };
  return { ring, centre, radii, at };
}

/** The global ring is in the middle, with a local ring in each corner. */
function layOut(rings: RingView[], { width, height }: Size, margin: number): Placed[] {
  const middle = { x: width / 2, y: height / 2 };
  const local = { x: Math.min(0.15 * width - margin / 2, 0.3 * height), y: height / 4 - margin };
  return rings.map((ring, index) => {
    if (rings.length === 1)
      return placed(ring, middle, { x: middle.x - 2 * margin, y: middle.y - 1.5 * margin }, Math.PI);
    if (index === rings.length - 1)
      return placed(ring, middle, { x: 0.15 * width, y: 0.25 * height }, (9 * Math.PI) / 8);
    const [right, low] = [index === 1 || index === 2, index >= 2];
    const centre = {
      x: right ? width - local.x - margin : local.x + margin,
      y: height * (low ? 0.75 : 0.25),
    };
    return placed(
      ring,
      centre,
      local,
      index % 2 === 0 ? (low ? -0.35 : 0.65) * Math.PI : (low ? 0.35 : -0.65) * Math.PI + Math.PI,
    );
  });
}

function Picture({ rings, size }: { rings: RingView[]; size: Size }) {
  const em = Math.max(LEAST_LETTERS, Math.min(letterSize(), size.height / 20));
  const all = layOut(rings, size, 1.2 * em);
  const bridges = (of: Placed[]) =>
    of.flatMap(({ ring, at }) =>
      ring.stops.flatMap(({ bridge }, stop) => (bridge === null ? [] : [at(stop)])),
    );
  const [lower, upper] = [bridges(all.slice(0, -1)), bridges(all.slice(-1))];
  return (
    <Frame label="Flits on the rings" size={size} em={em}>
      <path
        className="mc-bridge"
        d={lower.map(({ x, y }, bridge) => `M${x} ${y}L${upper[bridge]?.x} ${upper[bridge]?.y}`).join("")}
      />
      {[...all.entries()].map(([index, { ring, centre, radii, at }]) => {
        const isGlobal = all.length > 1 && index === all.length - 1;
        return (
          <g key={index}>
            <ellipse
              className="mc-ring"
              cx={centre.x}
              cy={centre.y}
              rx={radii.x}
              ry={radii.y}
              strokeWidth={(isGlobal ? 2.6 : 1.4) * em}
            />
            <text className="mc-label" x={centre.x} y={centre.y} textAnchor="middle">
              {isGlobal ? "Global ring" : all.length > 1 ? `Ring ${index}` : "One ring"}
            </text>
            {[...ring.flits.entries()].map(([flit, { position, lane, source, is_deflected }]) => {
              const way = lane % 2 === 0 ? 1 : -1;
              // A little ahead, so that a stop does not hide it.
              const { x, y } = at(
                position + way * (isGlobal ? 0.17 : 0.25),
                way * (0.36 + 0.62 * Math.floor(lane / 2)) * em,
              );
              return (
                <circle
                  key={flit}
                  className={is_deflected ? "mc-flit deflected" : "mc-flit"}
                  style={hue(source)}
                  cx={x}
                  cy={y}
                  r={0.3 * em}
                />
              );
            })}
            {[...ring.stops.entries()].map(([stop, { node, waiting }]) => {
              const [{ x, y }, inside] = [at(stop), at(stop, (isGlobal ? -2.1 : -1.6) * em)];
              const half = (node === null ? 0.35 : 0.65) * em;
              return (
                <g key={stop} className="mc-stop" data-controller={node === 0}>
                  <rect x={x - half} y={y - half} width={2 * half} height={2 * half} rx={3} />
                  <text x={x} y={y}>
                    {node}
                  </text>
                  {waiting > 0 && (
                    <text className="waiting" x={inside.x} y={inside.y}>
                      {waiting}
                    </text>
                  )}
                </g>
              );
            })}
          </g>
        );
      })}
    </Frame>
  );
}

export function Rings({ lane }: PaneViewProps) {
  const rings = useMoment(lane)?.rings;
  if (!rings) return null;
  if (rings.length === 0)
    return <Unavailable>This variant has no rings. Its requests reach the controller at once.</Unavailable>;
  const flits = rings.flatMap((ring) => ring.flits);
  const waiting = sum(
    rings.flatMap((ring) => ring.stops),
    (stop) => stop.waiting,
  );
  return (
    <Sheet>
      <p className="caption clipped">
        <strong>
          <Glossed text={`${plural(flits.length, "flit")} on the rings.`} />
        </strong>{" "}
        <Glossed
          text={`${count(waiting)} waiting to enter, ${count(flits.filter((flit) => flit.is_deflected).length)} deflected.`}
        />
      </p>
      <Body>{(size) => <Picture rings={rings} size={size} />}</Body>
    </Sheet>
  );
}
