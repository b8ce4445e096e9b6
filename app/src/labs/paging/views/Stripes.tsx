// Where pages lie: a row for each page, a column for each server.
import { max } from "d3";
import { fitting } from "../../../charts/labels";
import type { PagingCloseUp, PieceView, StripeRow } from "../../../engine/generated";
import { KeyItem } from "../../../stage/Key";
import type { Lane } from "../../../state/session";
import { select } from "../../../state/view";
import { clamp } from "../../../ui/canvas";
import { bytes, plural } from "../../../ui/format";
import { roving } from "../../../ui/roving";
import { rem, type Size } from "../../../ui/useSize";
import type { PaneViewProps } from "../../../workbench/lab";
import { ScrollingBody, Sheet, Stopped } from "../../../workbench/sheet/Sheet";
import { statusWords } from "../rack/status";
import { serverNode, setupAt } from "../setup";
import { useHeldCloseUps } from "./held";
import { selectPage, shortName, useSelectedPage } from "./pages";
import { pieceCode, pieceName } from "./pieces";
import { times } from "./times";
import "./stripes.css";

const MOST_LETTERS = 8;
/** In em. */
const ROW = { least: 1.6, most: 2.6 };

/** `pitch` is the column's width in em. */
function Piece({ piece, pitch }: { piece: PieceView; pitch: number }) {
  const padding = piece.stored_bytes - piece.bytes;
  const words = [
    pieceName(piece),
    bytes(piece.bytes),
    padding > 0 && `${bytes(padding)} of padding`,
    piece.missing && "missing",
  ]
    .filter(Boolean)
    .join(", ");
  const code = pitch >= 2.6 ? pieceCode(piece) : pieceCode(piece).charAt(0);
  const face = pitch >= 7 ? pieceName(piece) : code;
  return (
    <span
      role="img"
      className={`piece ${piece.kind}${piece.missing ? " missing" : ""}`}
      style={{ "--filled": `${(100 * piece.bytes) / piece.stored_bytes}%` }}
      aria-label={words}
      title={words}
    >
      {piece.missing ? `✕${pitch >= 3.6 ? ` ${face}` : ""}` : face}
      {pitch >= 10 && <small>{bytes(piece.bytes)}</small>}
    </span>
  );
}

/** As many rows as fit, with the first lost page or else the latest fault among them. */
function rowsInSight({ stripes, fault }: PagingCloseUp, room: number): StripeRow[] {
  const lost = stripes.findIndex((row) => row.lost);
  const focus = lost >= 0 ? lost : stripes.findIndex(({ page }) => page.page === fault?.page.page);
  const first = clamp(focus - Math.floor(room / 2), 0, Math.max(0, stripes.length - room));
  return stripes.slice(first, first + room);
}

function Layout({ lane, paging, size }: { lane: Lane; paging: PagingCloseUp; size: Size }) {
  const selected = useSelectedPage();
  const { servers, stripes, fault } = paging;
  const font = clamp(Math.min(size.width / 36, size.height / 18), 11.5, 17);
  const letters = clamp(max(stripes, ({ page }) => page.name.length) ?? 0, 3, MOST_LETTERS);
  // In em.
  const [head, tail] = [letters * 0.64 + 1.3, 3.3];
  const pitch = clamp((size.width / font - head - tail - 0.1) / servers.length, 1.25, 16);
  const room = size.height / font - 2.9 - (pitch === 1.25 ? 1 : 0);
  const rows = rowsInSight(paging, Math.max(2, Math.floor(room / ROW.least)));
  const height = `${clamp(room / rows.length, ROW.least, ROW.most)}em`;
  const current = rows.find(({ page }) => page.page === selected) ?? rows[0];
  return (
    <table
      className="stripes"
      aria-label="Pages across the servers"
      style={{ fontSize: rem(font), width: `${head + tail + pitch * servers.length}em` }}
    >
      <thead data-roving>
        <tr>
          <th style={{ width: `${head}em` }}>Page</th>
          {servers.map((server, s) => {
            const wordings = statusWords(server);
            const name = `Server ${s}, ${wordings[0] ?? "up"}`;
            return (
              <th key={server.route} className={server.state}>
                <button
                  {...roving(s === 0)}
                  title={name}
                  onClick={() => select({ kind: "node", node: serverNode(s) }, lane.index)}
                >
                  <strong aria-hidden="true">
                    {pitch >= 5 ? `Server ${s}` : pitch >= 2.4 ? `S${s}` : s}
                  </strong>
                  <span aria-hidden="true">{fitting(wordings, pitch)}</span>
                  <span className="visually-hidden">{name}</span>
                </button>
              </th>
            );
          })}
          <th style={{ width: `${tail}em` }}>
            <span className="visually-hidden">State</span>
          </th>
        </tr>
      </thead>
      <tbody data-roving>
        {rows.map((row) => (
          <tr key={row.page.page} style={{ height }}>
            <th scope="row">
              <button
                {...roving(row === current)}
                aria-label={`Page ${row.page.name}${row.page.page === fault?.page.page ? ", latest fault" : ""}`}
                aria-pressed={row.page.page === selected}
                onClick={() => selectPage(row.page.page, lane)}
              >
                {row.page.page === fault?.page.page && "▸ "}
                {shortName(row.page.name, letters)}
              </button>
            </th>
            {row.pieces.map((piece, s) => (
              <td key={servers[s]?.route}>{piece && <Piece piece={piece} pitch={pitch} />}</td>
            ))}
            <td className={row.lost ? "lost" : "muted"}>{row.lost ? "lost" : row.local && "local"}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Stripes({ lane }: PaneViewProps) {
  const detail = useHeldCloseUps((held) => held[lane.run.id]);
  if (!detail?.paging) return null;
  const { paging } = detail;
  const { level_label, storage_factor, failures_survived, padded } = setupAt(lane, detail.asked);
  return (
    <Sheet>
      <Stopped lane={lane} />
      <p className="caption">
        <strong>{level_label}</strong> stores {times(storage_factor)} the data{padded && ", padded,"} and
        survives {failures_survived === 0 ? "no failure" : plural(failures_survived, "failure")}.
      </p>
      <ScrollingBody>{(size) => <Layout lane={lane} paging={paging} size={size} />}</ScrollingBody>
    </Sheet>
  );
}

export function StripesKey() {
  return (
    <>
      <p>
        Each row is a page, each column a server. ▸ marks the latest fault, and “local” a page that is also in
        a frame.
      </p>
      <KeyItem mark="piece">data: stripe (D), copy (C) or whole page (W)</KeyItem>
      <KeyItem mark="piece parity">parity (P): the XOR of the row’s stripes</KeyItem>
      <KeyItem mark="piece padded">hatched part: padding</KeyItem>
      <KeyItem mark="piece missing">✕ missing: failed, or not rebuilt yet</KeyItem>
      <p>Click a page for its history, or a server to fail it.</p>
    </>
  );
}
