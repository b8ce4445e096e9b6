import type { Host, Modelled, Tick } from "../engine/generated";
import { isDesktop, serverToken } from "../state/liveStart";
import { FactList, useCommonBasis } from "../traces/Panel";
import { Command, Prose } from "../ui/Command";
import { Confirm } from "../ui/Confirm";
import { bytes, known, number, UNKNOWN } from "../ui/format";
import { GLOSSARY } from "../ui/glossary";
import { Paragraphs } from "../ui/Paragraph";
import { Basis } from "../workbench/Basis";
import type { Fact } from "../workbench/inspector/Facts";
import { Found } from "./Found";
import { MEANINGS } from "./meanings";
import { SampleFindings } from "./SampleFindings";
import { ServerOutlook } from "./ServerOutlook";
import { HowToWatch } from "./Sources";
import { monitorOf, useLive } from "./store";
import { byteRate, rate } from "./wording";

const ENOUGH_SAMPLES = 100;

function figuresOf({ balancing, nodes, sockets, overhead }: Tick): Fact[] {
  const total = (values: (number | null | undefined)[]) =>
    values.some(known) ? values.filter(known).reduce((a, b) => a + b) : null;
  const events = [...new Set(nodes.flatMap(({ events_per_s }) => Object.keys(events_per_s)))];
  return [
    ["AutoNUMA", balancing.mode === null ? UNKNOWN : balancing.mode > 0 ? "on" : "off", GLOSSARY.autonuma],
    ["Hint faults", rate(balancing.hint_faults_per_s), GLOSSARY["hint fault"]],
    [
      "Remote hint faults",
      rate(balancing.remote_hint_faults_per_s),
      "Hint faults on a page that was on another node than its thread.",
    ],
    ["Pages migrated", rate(balancing.migrated_pages_per_s), MEANINGS.migrations],
    ["Pages promoted", rate(total(nodes.map((node) => node.promotions_per_s))), MEANINGS.promotions],
    ["Allocation misses", rate(total(nodes.map((node) => node.misses_per_s))), MEANINGS.allocationMisses],
    ...events.map((name): Fact => [name, rate(total(nodes.map((node) => node.events_per_s[name])))]),
    ...(sockets.length === 0
      ? [
          [
            "Memory traffic",
            UNKNOWN,
            "This needs the counters of the memory controllers, which cannot be read here.",
          ] satisfies Fact,
        ]
      : []),
    ...sockets.flatMap(({ id, read_bytes_per_s, written_bytes_per_s, sent_bytes_per_s }): Fact[] => [
      [`Socket ${id} reads, writes`, `${byteRate(read_bytes_per_s)}, ${byteRate(written_bytes_per_s)}`],
      [`Socket ${id} sends`, byteRate(sent_bytes_per_s), "Data that this socket sends to other sockets."],
    ]),
    [
      "Overhead",
      known(overhead.cpu_pct)
        ? `${number(overhead.cpu_pct)}% of a core, ${bytes(overhead.memory_bytes)}`
        : UNKNOWN,
      "What numalab itself uses on the host.",
    ],
  ];
}

const isAdvised = ({ verdict }: Tick, pid: number) =>
  verdict?.actions.some(({ pids }) => pids.includes(pid)) ?? false;

interface Props {
  host: Host;
  tick: Tick;
  /** The chosen process on the modelled server, if that is on show. */
  modelled: Modelled | undefined;
}

export function Evidence({ host, tick, modelled }: Props) {
  const isNow = useLive((live) => monitorOf(live) !== undefined && live.cursor === null);
  const fromPrometheus = useLive((live) => live.origin?.kind === "prometheus");
  const bases = useCommonBasis(tick.findings);
  const missing = host.sources.filter(({ available }) => !available);
  return (
    <aside className="evidence" aria-label="Findings">
      {!isDesktop && serverToken() === null && (
        <section aria-label="Your own host">
          <h2>Watch your own host</h2>
          <HowToWatch />
        </section>
      )}
      {modelled && tick.process && <ServerOutlook name={tick.process.name} modelled={modelled} />}
      <section>
        <h2>{modelled ? "Findings on this host" : "Findings"}</h2>
        <Paragraphs className="caution" role="status" texts={tick.notes} />
        {tick.findings.map((finding) => (
          <Found
            key={`${finding.kind} ${finding.cgroup ?? finding.pid}`}
            finding={finding}
            mark={bases.mark(finding.basis)}
          />
        ))}
        {bases.note}
        <Confirm verdict={tick.verdict} />
        {tick.findings.length === 0 && tick.verdict?.outcome !== "cannot_tell" && (
          <p className="muted">
            {fromPrometheus
              ? "Prometheus stores the figures of nodes and groups. It has no processes, samples or advice."
              : "No problem was found in the placement of threads and memory."}
          </p>
        )}
        {host.is_guest && (
          <p className="muted">
            This is a VM, so these nodes are virtual. Which physical nodes they are on cannot be seen from
            inside it.
          </p>
        )}
      </section>
      {isNow && tick.process && tick.process.window_samples >= ENOUGH_SAMPLES && (
        <SampleFindings
          key={tick.process.pid}
          isAdvised={modelled !== undefined || isAdvised(tick, tick.process.pid)}
        />
      )}
      <section>
        <h2>
          The whole host <Basis basis="measured" />
        </h2>
        <FactList facts={figuresOf(tick)} />
      </section>
      {missing.length > 0 && (
        <details>
          <summary>
            What cannot be measured here ({missing.length} of {host.sources.length})
          </summary>
          {missing.map(({ id, name, detail, fix }) => (
            <p key={id}>
              <strong>{name}.</strong> <Prose text={detail} /> {fix && <Command text={fix} />}
            </p>
          ))}
        </details>
      )}
    </aside>
  );
}
