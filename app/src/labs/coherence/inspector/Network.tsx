// Details of global memory and of a link.
import type { Picture } from "../../../state/session";
import { bytes, count, quantity, shortCount } from "../../../ui/format";
import { Across, type Line, whileRunning } from "../../../workbench/inspector/Across";
import { OtherDirection } from "../../../workbench/inspector/GoTo";
import { isStructure, kindOf, LINE_BYTES, linksOf, socketName, socketOf } from "../setup";
import { bounded } from "../wording";

const leadsOut = (link: number) => link === linksOf(socketOf(link)).out;

export const linkName = (link: number) =>
  leadsOut(link)
    ? `${socketName(socketOf(link))} → memory`
    : `Memory → ${socketName(socketOf(link)).toLowerCase()}`;

export function LinkDetails({ picture, link }: { picture: Picture; link: number }) {
  const rate = (label: string, field: string, write = shortCount): Line => ({
    label,
    read: whileRunning(({ run, frame }) => bounded(picture, write)(run.link(link, field)(frame))),
  });
  const lines = [
    rate("Lines/s", "lines_per_s"),
    rate("GB/s of lines", "bandwidth_gbps", (gbps) => quantity(gbps, "")),
    rate("Messages/s", "messages_per_s"),
  ];
  return (
    <>
      <p className="muted small">
        {leadsOut(link)
          ? "Lines that the socket writes back, and messages that it sends."
          : "Cache lines that the socket fetches, and messages that it receives."}{" "}
        {kindOf(picture) === "list"
          ? "The list runs in slow motion, and so do these rates."
          : "In this model, a link has no bandwidth limit."}
      </p>
      <Across picture={picture} lines={lines} />
      <OtherDirection link={link ^ 1} />
    </>
  );
}

const SHARED: Line = {
  label: "Shared data",
  read: ({ detail }) => bytes(LINE_BYTES * (detail?.coherence?.lines ?? Number.NaN)),
};

const REUSE: Line[] = [
  { label: "Held back", read: ({ run, frame }) => bytes(run.metric("held_back_bytes")(frame)) },
  {
    label: "Objects waiting",
    read: ({ detail }) => shortCount(detail?.coherence?.runtime?.waiting_count ?? 0),
  },
  {
    label: "Safe tick",
    read: ({ detail }) => {
      const horizon = detail?.coherence?.runtime?.horizon ?? null;
      return horizon === null ? "no clock" : count(horizon);
    },
  },
];

export function MemoryDetails({ picture }: { picture: Picture }) {
  return (
    <>
      <p className="muted small">
        Every socket can load from it and store to it. Unless the scheme arranges it, nothing tells a cache
        that one of its lines has changed here.
      </p>
      <Across picture={picture} lines={isStructure(picture) ? [SHARED, ...REUSE] : [SHARED]} />
    </>
  );
}
