// Details of the CPU, the cache, the device and the traffic between them.
import type { Selection } from "../../state/selection";
import { bytes, count, percent, shortCount } from "../../ui/format";
import { Across, type Line, whileRunning } from "../../workbench/inspector/Across";
import type { Details, PaneProps } from "../../workbench/lab";
import { DUTIES, FLOWS, isStepped, KINDS, metricHelp, PARTS, UNFENCED } from "./runs";

const metric = (label: string, key: string, write = count): Line => ({
  label,
  meaning: metricHelp(key),
  read: ({ run, frame }) => write(run.metric(key)(frame)),
});

const linesOfParts = (): Line[][] => [
  DUTIES.map(([key, label]) => metric(`Time for ${label.toLowerCase()}`, key, percent)),
  [
    { label: "Dirty lines", read: ({ detail }) => count(detail?.persistence?.dirty_lines) },
    {
      label: "Flushed, not fenced",
      meaning: UNFENCED,
      read: ({ detail }) => count(detail?.persistence?.flushing_lines),
    },
    metric("Lines flushed", "flushes"),
    metric("Fences", "fences"),
  ],
  [
    ...KINDS.map((kind) => metric(`Stores of ${kind}`, `${kind}_stores`)),
    metric("Loads", "nvm_loads"),
    metric("In use", "footprint_bytes", bytes),
  ],
];

export function details({ picture }: PaneProps, selection: Selection | undefined): Details | null {
  const per = isStepped(picture) ? "in this step" : "a second";
  const flow = (link: number) =>
    KINDS.map(
      (kind): Line => ({
        label: `Lines of ${kind} ${per}`,
        read: whileRunning(({ run, frame }) => shortCount(run.link(link, `${kind}_per_s`)(frame))),
      }),
    );
  const [title, lines] =
    selection?.kind === "node"
      ? [PARTS[selection.node], linesOfParts()[selection.node]]
      : selection?.kind === "link"
        ? [FLOWS[selection.link], flow(selection.link)]
        : [];
  return title && lines ? [title, <Across key="lines" picture={picture} lines={lines} />] : null;
}
