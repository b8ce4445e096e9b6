// In a run short enough to follow fault by fault, each packet is drawn on its own round trip.
import type { FaultStory } from "../../../engine/generated";
import { itemAt } from "../../../state/items";
import { CLIENT, linksOf, serverNode } from "../setup";

export interface Packet {
  link: number;
  /** How far across the link it is. */
  share: number;
  cargo: "request" | "data" | "parity";
}

/** A round trip is drawn as four equal hops. One that gets no answer spends all its time on the way out. */
export function packetsAt(faults: FaultStory[], time: number): Packet[] {
  const fault = faults.findLast(({ start_s }) => start_s <= time);
  const now = (time - (fault?.start_s ?? 0)) * 1e6;
  return (fault?.spans ?? []).flatMap(({ kind, server, write_back, start_us, end_us }): Packet[] => {
    if (server === null || now < start_us || now >= end_us) return [];
    const [client, far] = [linksOf(CLIENT), linksOf(serverNode(server))];
    const hops =
      kind === "unanswered" ? [client.out, far.back] : [client.out, far.back, far.out, client.back];
    const place = (hops.length * (now - start_us)) / (end_us - start_us);
    // A write-back carries its bytes out, and a fetch carries them home.
    const laden = place < 2 === write_back;
    const cargo = !laden ? "request" : kind === "parity_trip" ? "parity" : "data";
    return [{ link: itemAt(hops, Math.floor(place)), share: place % 1, cargo }];
  });
}
