// A 128-bit pointer taken apart, with the prefix that the switch routes on.
import { cumsum } from "d3";
import { type ReactNode, useState } from "react";
import type { PointerView, ServerView } from "../../../../engine/generated";
import { nodeColour } from "../../../../theme/palette";
import { clamp } from "../../../../ui/canvas";
import { DataTable } from "../../../../ui/DataTable";
import { Select } from "../../../../ui/Select";
import { rem, type Size } from "../../../../ui/useSize";
import { ScrollingBody } from "../../../../workbench/sheet/Sheet";
import { PIECE_NOUNS } from "../pieces";
import "./pointer.css";

/** The width of an address, in em. */
const ADDRESS = 24;

const hue = (field: number) => ({ "--hue": nodeColour(field) });

/** The address in stretches, one for each field. A digit goes with the field of its first bit. */
function stretches({ text, fields }: PointerView): string[] {
  const ends = cumsum(fields, ({ bits }) => bits);
  const cuts = [0, ...ends].map((bit) => {
    const digit = Math.ceil(bit / 4);
    return digit + Math.floor(digit / 4);
  });
  return fields.map((_, i) => text.slice(cuts[i], cuts[i + 1]));
}

interface Props {
  pointer: PointerView;
  route: string;
  size: Size;
  /** Chooses the pointer. */
  children: ReactNode;
}

function Parts({ pointer, route, size, children }: Props) {
  const routed = Number(route.split("/")[1]);
  const ends = cumsum(pointer.fields, ({ bits }) => bits);
  const font = clamp(Math.min(size.width / 40, size.height / (pointer.fields.length * 1.7 + 7)), 11.5, 20);
  // In a narrow pane the address breaks after the prefix.
  const large = clamp(Math.min((size.width - 4) / ADDRESS, size.height / 7.5), 13, 2.8 * font);
  const parts = stretches(pointer);
  const inRoute = (field: number) => (ends[field] ?? 0) <= routed;
  const stretch = (wanted: boolean) =>
    pointer.fields.map(
      ({ label }, i) =>
        inRoute(i) === wanted && (
          <span key={label} style={hue(i)} title={label}>
            {parts[i]}
          </span>
        ),
    );
  return (
    <div className="pointer" style={{ fontSize: rem(font) }}>
      <div className="spread">
        <p className="muted">The switch routes on {routed} bits</p>
        {children}
      </div>
      <p className="address" style={{ fontSize: rem(large) }}>
        <span className="routed">{stretch(true)}</span>
        <span>{stretch(false)}</span>
      </p>
      <DataTable
        aria-label="Fields of the pointer"
        rows={pointer.fields}
        rowAttributes={(field) => ({ style: hue(pointer.fields.indexOf(field)), title: field.meaning })}
        columns={[
          { head: "Field", cell: ({ label }) => label },
          { head: "Bits", cell: ({ bits }) => bits },
          { head: "Hex", cell: ({ hex }) => <code>{hex}</code> },
          { head: "Meaning", className: "meaning", cell: ({ meaning }) => meaning },
        ]}
      />
    </div>
  );
}

export function Pointer({ pointers, servers }: { pointers: PointerView[]; servers: ServerView[] }) {
  const [chosen, setChosen] = useState<number>();
  const pointer = pointers.find(({ server }) => server === chosen) ?? pointers[0];
  const route = pointer && servers[pointer.server]?.route;
  if (!pointer || !route)
    return <p className="sheet-body caption">This fault sent no request to a server.</p>;
  return (
    <ScrollingBody>
      {(size) => (
        <Parts pointer={pointer} route={route} size={size}>
          <Select
            label="Request"
            value={pointer.server}
            onChange={setChosen}
            options={pointers.map(({ server, kind }) => ({
              id: server,
              label: size.width < 400 ? `S${server}` : `${PIECE_NOUNS[kind]} on server ${server}`,
            }))}
          />
        </Parts>
      )}
    </ScrollingBody>
  );
}

export function PointerKey() {
  return (
    <p>
      A pointer into remote memory is an IPv6 address, and the request is sent to it. The switch needs only
      the prefix under the bracket; the server reads the rest. Underlines mark the fields, in the order of the
      table.
    </p>
  );
}
