// A few bytes of a repair: the survivors in hex, their XOR beneath, and one byte bit by bit.
import { maxIndex, mean, range, sum } from "d3";
import { useState } from "react";
import type { ByteRow, RepairView } from "../../../../engine/generated";
import { clamp } from "../../../../ui/canvas";
import { roving } from "../../../../ui/roving";
import { rem, type Size } from "../../../../ui/useSize";
import { ScrollingBody } from "../../../../workbench/sheet/Sheet";
import { pieceCode, pieceName } from "../pieces";
import "./repair.css";

/** In em. */
const BYTE = 2.1;
const BIT = 0.95;
const BITS = 8 * BIT + 0.8;
const ROW = { least: 1.3, most: 2.3 };

const hex = (byte: number) => byte.toString(16).padStart(2, "0");
const bitsOf = (byte: number) => range(7, -1, -1).map((bit) => (byte >> bit) & 1);

/** The byte that mixes ones and zeros most, above all in the result, since it shows most of an XOR. */
function liveliest({ survivors, rebuilt }: RepairView): number {
  const mix = (byte = 0) => 4 - Math.abs(sum(bitsOf(byte)) - 4);
  return maxIndex(
    rebuilt.bytes,
    (byte, i) => mix(byte) + (mean(survivors, ({ bytes }) => mix(bytes[i])) ?? 0),
  );
}

function Sum({ repair, size }: { repair: RepairView; size: Size }) {
  const { survivors, rebuilt, offset } = repair;
  const [picked, setPicked] = useState<number>();
  const chosen = Math.min(picked ?? liveliest(repair), rebuilt.bytes.length - 1);
  const rows = survivors.length + 2;
  const font = clamp(Math.min(size.width / 38, size.height / rows / 1.6), 11.5, 22);
  const brief = size.width / font < 34;
  // Numbers from 10 on are wider.
  const head = (brief ? 4.6 : 9.8) + (survivors.length >= 10 ? 1.3 : 0);
  const room = clamp(Math.floor((size.width / font - head - BITS - 0.9) / BYTE), 2, rebuilt.bytes.length);
  const first = clamp(chosen - Math.floor(room / 2), 0, rebuilt.bytes.length - room);
  const columns = range(first, first + room);
  const height = `${clamp((size.height - 2) / font / rows, ROW.least, ROW.most)}em`;

  const line = (row: ByteRow, sign: string) => (
    <tr key={row.server} className={row.kind} style={{ height }}>
      <th
        scope="row"
        aria-label={`${row === rebuilt ? "Rebuilt: " : ""}${pieceName(row)} of server ${row.server}`}
      >
        <span className="sign">{sign}</span>
        <strong>{brief ? pieceCode(row) : pieceName(row)}</strong> {brief ? "S" : "server "}
        {row.server}
      </th>
      {columns.map((i) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents: the column's head is its button
        <td key={i} className={i === chosen ? "byte chosen" : "byte"} onClick={() => setPicked(i)}>
          {hex(row.bytes[i] ?? 0)}
        </td>
      ))}
      <td className="bits">
        {bitsOf(row.bytes[chosen] ?? 0).map((bit, place) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a bit is its place
          <span key={place} className={bit ? "one" : undefined} style={{ width: `${BIT}em` }}>
            {bit}
          </span>
        ))}
      </td>
    </tr>
  );
  return (
    <table
      className="xor"
      aria-label="XOR of the survivors"
      style={{ fontSize: rem(font), width: `${head + room * BYTE + BITS}em` }}
    >
      <thead data-roving>
        <tr style={{ height }}>
          <th style={{ width: `${head}em` }}>
            <small>
              {brief ? "byte " : "from byte "}
              {offset}
            </small>
          </th>
          {columns.map((i) => (
            <th key={i} className={i === chosen ? "chosen" : undefined} style={{ width: `${BYTE}em` }}>
              <button
                {...roving(i === chosen)}
                aria-label={`Byte ${offset} +${i}`}
                aria-pressed={i === chosen}
                onClick={() => setPicked(i)}
              >
                <small>+{i}</small>
              </button>
            </th>
          ))}
          <th className="bits">
            <small>+{chosen} in bits</small>
          </th>
        </tr>
      </thead>
      <tbody>{survivors.map((row, i) => line(row, i > 0 ? "⊕" : ""))}</tbody>
      <tfoot>
        {rows * ROW.least * font > size.height && (
          <tr>
            <td className="more" colSpan={room + 2}>
              <small>⋮ {survivors.length} remaining pieces: scroll for the rest</small>
            </td>
          </tr>
        )}
        {line(rebuilt, "=")}
      </tfoot>
    </table>
  );
}

export function Repair({ repair }: { repair: RepairView }) {
  return (
    <>
      <ScrollingBody>{(size) => <Sum repair={repair} size={size} />}</ScrollingBody>
      <p className="caption aside">
        The XOR of the remaining pieces is <strong>{pieceName(repair.rebuilt)}</strong> of server{" "}
        {repair.rebuilt.server}.
      </p>
    </>
  );
}

export function RepairKey() {
  return (
    <p>
      The run’s own bytes, in hex, from the latest fault that needed a repair. A bit of the last row is 1
      where an odd number of the bits above it are. Click a byte to see its bits. D is a stripe of data, P
      parity and S a server.
    </p>
  );
}
