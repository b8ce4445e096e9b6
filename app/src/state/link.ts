// The URL's hash: a scenario, a moment and a view. docs/reference/workbench.md describes the format.
import { deflateSync, Inflate, strToU8 } from "fflate";
import { version } from "../../../package.json";
import { EngineError } from "../engine/client";
import type { BuiltIn } from "./catalog";
import { focusKey, type LinkedView, parseFocus } from "./explorer";
import { asFormPage, type Form } from "./forms";
import { parseSelection, type Selection, selectionKey } from "./selection";

const VERSION = 1;
/** Shared links name it, since another engine may give other figures. */
export const ENGINE_VERSION: string = version;
export const LINK_LIMIT_BYTES = 64 * 1024;
/** Deflate expands at most about 1,000 times, so a piece this small cannot overshoot the limit by much. */
const PIECE_BYTES = 256;

export type LinkSource = BuiltIn | { text: string };

export interface LinkState {
  source: LinkSource;
  time?: number;
  playing?: boolean;
  view?: string;
  dock?: string;
  metric?: string;
  focus?: number;
  selection?: Selection;
  /** Set if the link opens the trace explorer. */
  explorer?: LinkedView;
}

export type ClassLink =
  | { kind: "lessons" }
  | { kind: "lesson"; source: LinkSource; step: number }
  | { kind: "homework"; source: LinkSource };

export class LinkError extends EngineError {
  constructor(message: string, hint: string) {
    super({ message, hint, line: null, column: null, key: null });
  }
}

const tooLong = () =>
  new LinkError(
    "A link holds at most 64 KiB of scenario.",
    "Save the scenario as a file and send that instead.",
  );
const damaged = () =>
  new LinkError(
    "The link is damaged.",
    "It may have been cut short on its way. Ask for it again, or for the file.",
  );

export const fitsInLink = (text: string) => strToU8(text).length <= LINK_LIMIT_BYTES;

/** Deflate has no check of its own, and a damaged link must not pass for another scenario. FNV-1a. */
export function checksum(data: Uint8Array): string {
  return (data.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5) >>> 0).toString(36);
}

function pack(text: string): string {
  if (!fitsInLink(text)) throw tooLong();
  const data = strToU8(text);
  const binary = Array.from(deflateSync(data), (byte) => String.fromCharCode(byte)).join("");
  return `${btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}.${checksum(data)}`;
}

function unpack(packed: string): string {
  if (packed.length > 2 * LINK_LIMIT_BYTES) throw tooLong();
  const [body = "", sum] = packed.split(".");
  const text = new Uint8Array(LINK_LIMIT_BYTES);
  let length = 0;
  const inflater = new Inflate((chunk) => {
    if (length + chunk.length > LINK_LIMIT_BYTES) throw tooLong();
    text.set(chunk, length);
    length += chunk.length;
  });
  try {
    const data = Uint8Array.from(atob(body.replaceAll("-", "+").replaceAll("_", "/")), (char) =>
      char.charCodeAt(0),
    );
    for (let at = 0; at < data.length; at += PIECE_BYTES) {
      inflater.push(data.subarray(at, at + PIECE_BYTES), at + PIECE_BYTES >= data.length);
    }
  } catch (error) {
    throw error instanceof LinkError ? error : damaged();
  }
  if (checksum(text.subarray(0, length)) !== sum) throw damaged();
  return new TextDecoder().decode(text.subarray(0, length));
}

export function encodeLink({
  source,
  time,
  playing,
  view,
  dock,
  metric,
  focus,
  selection,
  explorer,
}: LinkState): string {
  const later = explorer?.later;
  const fields = {
    v: VERSION,
    lab: "id" in source ? source.lab : undefined,
    s: "id" in source ? source.id : undefined,
    z: "text" in source ? pack(source.text) : undefined,
    t: time === undefined ? undefined : Number(time.toPrecision(7)),
    play: playing ? 1 : undefined,
    view,
    dock,
    metric,
    focus,
    sel: selection && selectionKey(selection),
    page: explorer && (explorer.tab === "decide" ? "decide" : "traces"),
    only: (explorer && focusKey(explorer.focus)) || undefined,
    later_z: later && fitsInLink(later.text) ? pack(later.text) : undefined,
    later_policy: later?.policy ?? undefined,
  };
  return hashOf(fields);
}

/** A shipped file goes by its id, and any other is held whole. */
export function encodeClassLink(link: ClassLink): string {
  if (link.kind === "lessons") return hashOf({ v: VERSION, page: "lessons" });
  const { kind, source } = link;
  const file = "id" in source ? { [kind]: source.id } : { [`${kind}_z`]: pack(source.text) };
  return hashOf({ v: VERSION, ...file, step: kind === "lesson" ? link.step + 1 : undefined });
}

/** Null for the link of a bare scenario, and for one that this version cannot read. */
export function decodeClassLink(hash: string): ClassLink | null {
  const fields = new URLSearchParams(hash.slice(1));
  if (Number(fields.get("v")) !== VERSION) return null;
  const step = Math.trunc(Number(fields.get("step")) || 1) - 1;
  for (const kind of ["lesson", "homework"] as const) {
    const [id, packed] = [fields.get(kind), fields.get(`${kind}_z`)];
    if (packed || id) return { kind, source: packed ? { text: unpack(packed) } : { id: id ?? "" }, step };
  }
  return fields.get("page") === "lessons" ? { kind: "lessons" } : null;
}

export const encodeFormLink = ({ page, text }: Form) =>
  hashOf({ v: VERSION, page, form_z: text ? pack(text) : undefined });

/** Null for any other link. */
export function decodeFormLink(hash: string): Form | null {
  const fields = new URLSearchParams(hash.slice(1));
  const [page, packed] = [asFormPage(fields.get("page")), fields.get("form_z")];
  return page && Number(fields.get("v")) === VERSION ? { page, text: packed ? unpack(packed) : "" } : null;
}

/** The pages whose address is their name alone. */
const BARE_PAGES = ["live", "claims", "trial"] as const;
type BarePage = (typeof BARE_PAGES)[number];

export const asBarePage = (page: string | null) => BARE_PAGES.find((own) => own === page);

export const encodePageLink = (page: BarePage) => hashOf({ v: VERSION, page });

/** Null for any other link. */
export function decodePageLink(hash: string): { page: BarePage } | null {
  const fields = new URLSearchParams(hash.slice(1));
  const page = asBarePage(fields.get("page"));
  return page && Number(fields.get("v")) === VERSION ? { page } : null;
}

function hashOf(fields: Record<string, string | number | undefined>): string {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return `#${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`;
}

/** Null for an empty hash. Parts of the view that make no sense are dropped; the scenario must be whole. */
export function decodeLink(hash: string, opening?: string): LinkState | null {
  if (hash.length <= 1) return null;
  const fields = new URLSearchParams(hash.slice(1));
  const format = Number(fields.get("v"));
  if (format > VERSION) {
    throw new LinkError(
      `The link comes from a newer numalab (link version ${format}; this one reads ${VERSION}).`,
      "Update numalab to open it.",
    );
  }
  const [packed, page, later] = [fields.get("z"), fields.get("page"), fields.get("later_z")];
  // The explorer's own page needs no scenario.
  const id = fields.get("s") ?? (page === "traces" ? opening : null);
  const source = packed ? { text: unpack(packed) } : id ? { id, lab: fields.get("lab") ?? undefined } : null;
  if (format !== VERSION || !source) throw damaged();
  const amount = (key: string) => {
    const value = Number(fields.get(key) || Number.NaN);
    return Number.isFinite(value) && value >= 0 ? value : undefined;
  };
  return {
    source,
    time: amount("t"),
    playing: fields.get("play") === "1",
    view: fields.get("view") ?? undefined,
    dock: fields.get("dock") ?? undefined,
    metric: fields.get("metric") ?? undefined,
    focus: amount("focus"),
    selection: parseSelection(fields.get("sel") ?? ""),
    explorer:
      page === "traces" || page === "decide"
        ? {
            tab: page === "decide" ? "decide" : "explore",
            focus: parseFocus(fields.get("only") ?? ""),
            later: later ? { text: unpack(later), policy: fields.get("later_policy") } : null,
          }
        : undefined,
  };
}
