// Reading a paging scenario: what is in force in a variant, and what its nodes and links are.

import type { Diagram, ScenarioView } from "../../engine/generated";
import { setsItsOwn } from "../../state/reaching";
import { ownPart } from "../../state/run";
import { setupReaders } from "../../state/setups";

export const CLIENT = 0;
export const SWITCH = 1;
export const serverNode = (server: number) => 2 + server;
export const serverOf = (node: number) => node - 2;
export const serverCount = ({ nodes }: Diagram) => nodes - 2;

/** The links from the client or a server to the switch, and back. */
export function linksOf(node: number): { out: number; back: number } {
  const out = node === CLIENT ? 0 : 2 * (1 + serverOf(node));
  return { out, back: out + 1 };
}

export const nodeName = (node: number) =>
  node === CLIENT ? "Client" : node === SWITCH ? "Switch" : `Server ${serverOf(node)}`;

export function linkName({ links }: Diagram, link: number): string {
  const { from = CLIENT, to = SWITCH } = links[link] ?? {};
  return `${nodeName(from)} → ${nodeName(to).toLowerCase()}`;
}

export const { setupAt, useSetup } = setupReaders((run) => ownPart(run.result.paging).setups);

/** Setting one of these takes the place of the other. */
export const MEMORY_KEYS = ["client.frames", "client.local_pct"];

export const overrides = (scenario: ScenarioView, variant: number, key: string) =>
  setsItsOwn(scenario, variant, MEMORY_KEYS.includes(key) ? MEMORY_KEYS : [key]);
