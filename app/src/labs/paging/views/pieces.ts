// What a server holds of a page, in words.
import type { PieceKind } from "../../../engine/generated";

interface Piece {
  kind: PieceKind;
  index: number;
}

export const PIECE_NOUNS: Record<PieceKind, string> = {
  whole: "whole page",
  copy: "copy",
  stripe: "stripe",
  parity: "parity",
};

const numbered = (kind: PieceKind) => kind === "stripe" || kind === "copy";

export const pieceName = ({ kind, index }: Piece) => PIECE_NOUNS[kind] + (numbered(kind) ? ` ${index}` : "");

const LETTERS: Record<PieceKind, string> = { whole: "W", copy: "C", stripe: "D", parity: "P" };

export const pieceCode = ({ kind, index }: Piece) => LETTERS[kind] + (numbered(kind) ? index : "");
