// Reading a coherence scenario: what is in force in a variant, and what its nodes and links are.
import { useClock } from "../../state/clock";
import { ownPart } from "../../state/run";
import type { Lane, Picture } from "../../state/session";

export type Kind = "list" | "hash-table" | "loads" | "pagerank" | "trace";

export const setupsOf = ({ run }: Lane) => ownPart(run.result.coherence).setups;

export const setupAt = (lane: Lane, time: number) =>
  ownPart(setupsOf(lane).findLast(({ from_s }) => from_s <= time));

export const useSetup = (lane: Lane, atPlayhead = true) =>
  useClock(({ time }) => setupAt(lane, atPlayhead ? time : 0));

export const kindOf = ({ lanes }: Picture) => setupAt(lanes[0] as Lane, 0).kind as Kind;

/** The sockets are the first nodes, so this is also the index of global memory. */
export const socketCount = ({ scenario }: Picture) => scenario.machine.nodes.length - 1;

export const socketName = (socket: number) => `Socket ${socket}`;

/** The links from a socket to global memory, and back. */
export const linksOf = (socket: number) => ({ out: 2 * socket, back: 2 * socket + 1 });
export const socketOf = (link: number) => link >> 1;

export const nodeName = (picture: Picture, node: number) =>
  node === socketCount(picture) ? "Global memory" : socketName(node);

export const LINE_BYTES = 64;

/** Whether the work allocates and frees objects, so that reuse and its safeguards matter. */
export const isStructure = (picture: Picture) => ["list", "hash-table"].includes(kindOf(picture));

/** A sampled trace's counts and ages are lower bounds. */
export const isSampled = ({ lanes }: Picture) => lanes.some(({ run }) => run.result.coherence?.lower_bounds);

/** Without both reads and writes, a trace shows nothing of staleness. */
export const lacksWrites = ({ lanes }: Picture) =>
  lanes.every(({ run }) => run.result.metrics.stale_reads === null);
