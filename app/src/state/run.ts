// Reading a computed run: look-ups into its frames, and the peaks that fix the scales.
import type { Diagram, LabOutcomes, MachineView, RunResult } from "../engine/generated";

/** A value at a frame. NaN is unknown. */
export type Series = (frame: number) => number;

const unknown: Series = () => Number.NaN;

const STRETCHES = 16;
/** On a big machine frames are skipped, to keep within this. */
const MOST_LOOKUPS = 200_000;

/** For a lab's part of one of that lab's own runs. */
export function ownPart<T>(part: T | undefined): T {
  if (part === undefined) throw new Error("This run is of another lab.");
  return part;
}

export const diagramOf = ({ nodes, links }: MachineView): Diagram => ({ nodes: nodes.length, links });

export class Run {
  private readonly stride: number;
  private readonly peaks = new Map<string, Float32Array>();

  constructor(
    readonly id: string,
    /** It has its own lab's part under that lab's id. */
    readonly result: RunResult & LabOutcomes,
    readonly values: Float32Array,
    readonly diagram: Diagram,
  ) {
    const { metrics, node_fields, link_fields } = result.frames;
    this.stride =
      metrics.length + diagram.nodes * node_fields.length + diagram.links.length * link_fields.length;
  }

  frameAt(time: number): number {
    const { frame_s, count } = this.result.frames;
    return Math.max(0, Math.min(count - 1, Math.floor(time / frame_s + 1e-6)));
  }

  metric(key: string): Series {
    return this.column(0, this.result.frames.metrics.indexOf(key));
  }

  node(node: number, field: string): Series {
    const { metrics, node_fields } = this.result.frames;
    return this.column(metrics.length + node * node_fields.length, node_fields.indexOf(field));
  }

  link(link: number, field: string): Series {
    const { metrics, node_fields, link_fields } = this.result.frames;
    const first = metrics.length + this.diagram.nodes * node_fields.length;
    return this.column(first + link * link_fields.length, link_fields.indexOf(field));
  }

  /** Whether the run ever knows this metric. */
  has(key: string): boolean {
    return this.peak(this.metric(key)) >= 0;
  }

  /** The largest known value, or -1 if none is known. */
  peak(series: Series): number {
    let peak = -1;
    for (let frame = 0; frame < this.result.frames.count; frame++)
      if (series(frame) > peak) peak = series(frame);
    return peak;
  }

  /** Each link's highest sustained value: the largest mean over a stretch of the run, so that bursts count little. */
  linkPeaks(field: string): Float32Array {
    let peaks = this.peaks.get(field);
    if (peaks) return peaks;
    const { count } = this.result.frames;
    const stride = Math.ceil((count * this.diagram.links.length) / MOST_LOOKUPS) || 1;
    const perStretch = Math.ceil(count / stride / STRETCHES);
    peaks = new Float32Array(this.diagram.links.length).map((_, link) => {
      const series = this.link(link, field);
      let [peak, sum] = [0, 0];
      for (let i = 0; i * stride < count; i++) {
        sum = (i % perStretch === 0 ? 0 : sum) + (series(i * stride) || 0);
        peak = Math.max(peak, sum / perStretch);
      }
      return peak;
    });
    this.peaks.set(field, peaks);
    return peaks;
  }

  private column(first: number, index: number): Series {
    if (index < 0) return unknown;
    return (frame) => this.values[frame * this.stride + first + index] ?? Number.NaN;
  }
}
