import type { CoherenceSetup } from "../../engine/generated";
import { itemAt } from "../../state/items";
import { ownPart } from "../../state/run";
import type { Picture } from "../../state/session";
import { setupReaders } from "../../state/setups";

export type Kind = CoherenceSetup["kind"];

export const { setupAt, useSetup } = setupReaders((run) => ownPart(run.result.coherence).setups);

export const kindOf = ({ lanes }: Picture) => setupAt(itemAt(lanes, 0), 0).kind;

/** The sockets are the first nodes, so this is also the index of global memory. */
export const socketCount = ({ scenario }: Picture) => scenario.diagram.nodes - 1;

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
