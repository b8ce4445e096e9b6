// The glossary that lessons share with the rest of the app. Only its jargon is marked without being asked for.
import { everyday, jargon } from "../../../scenarios/glossary.json";

export const GLOSSARY = { ...everyday, ...jargon };

const OTHER_FORMS = {
  interleaving: jargon.interleave,
  optimum: jargon.opt,
  overbooking: jargon.overbooked,
  quiesced: jargon.quiesce,
  quiescing: jargon.quiesce,
};
const MEANINGS = new Map(Object.entries({ ...jargon, ...OTHER_FORMS }));

// Longest first, so that "SM-IPC" is not taken for "IPC". A term inside a path, a flag or a key is not prose.
const NAMES = [...MEANINGS.keys()].sort((a, b) => b.length - a.length).join("|");
const JARGON = new RegExp(`(?<![\\w/.-])(${NAMES})(?:e?s)?(?![\\w/-])`, "gi");

export interface Piece {
  at: number;
  text: string;
  meaning?: string;
}

/** Splits a text around the first use of each term. */
export function glossed(text: string): Piece[] {
  const pieces: Piece[] = [];
  const seen = new Set<string>();
  let at = 0;
  for (const { 0: written, 1: name = "", index } of text.matchAll(JARGON)) {
    const term = name.toLowerCase();
    if (seen.has(term)) continue;
    seen.add(term);
    pieces.push(
      { at, text: text.slice(at, index) },
      { at: index, text: written, meaning: MEANINGS.get(term) },
    );
    at = index + written.length;
  }
  return [...pieces, { at, text: text.slice(at) }].filter((piece) => piece.text);
}
