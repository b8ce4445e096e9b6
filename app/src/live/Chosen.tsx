// The marked process or group: where it runs, where its memory lies, its samples, and "what if?".

import { sum } from "d3";
import type { FormEvent } from "react";
import type { Host, Sampled, Tenant, Tick, Watched } from "../engine/generated";
import { useExplorer } from "../state/explorer";
import { saveBlob } from "../state/files";
import { openFiles } from "../state/opening";
import { report } from "../state/session";
import { Panel, Scrolled } from "../traces/Panel";
import { Button, LinkButton } from "../ui/Button";
import { Prose } from "../ui/Command";
import { bytes, count, known, number, percent, plural } from "../ui/format";
import { useTraceLabs } from "../workbench/traceLabs";
import { sendWindow, windowEnd } from "./feeding";
import { tell } from "./following";
import type { Monitor } from "./monitor";
import { monitorOf, useAgedTo, useLive } from "./store";
import { Spread, whereItRuns } from "./Tenants";
import { age, clockTime, kindOf } from "./wording";

function samplesText(samples: Sampled, oneNode: boolean): string {
  const { kind, count: all, first_touches, local, remote, migrated_pages, fits_in_cache } = samples;
  if (kind === "faults")
    return `Page faults in this reading: ${count(first_touches)} first touches, ${count(local)} local and ${count(remote)} remote. Pages migrated: ${count(migrated_pages)}.`;
  const remotePct = (100 * remote) / (local + remote);
  if (kind === "accesses")
    return `${plural(all, "sample")} in this reading. ${percent(remotePct)} are remote.`;
  const taken = `This reading has ${plural(all, "sample")} of CPU time.`;
  if (fits_in_cache) return `${taken} Its data fits in the cache.`;
  return known(remotePct) && !oneNode
    ? `${taken} Of its time on data too large for the cache, ${percent(remotePct)} is remote.`
    : taken;
}

function Option({ name, children }: { name: "spread" | "keepsFeeding"; children: string }) {
  const on = useLive((live) => live[name]);
  return (
    <label>
      <input type="checkbox" checked={on} onChange={() => useLive.setState({ [name]: !on })} /> {children}
    </label>
  );
}

interface WhatIfProps {
  monitor: Monitor;
  process: Watched;
  oneNode: boolean;
  /** The tick on show, if it is not the latest. */
  at: Tick | undefined;
}

function WhatIf({ monitor, process, oneNode, at }: WhatIfProps) {
  const latest = useLive(({ ticks }) => ticks.at(-1)?.process);
  const labs = useTraceLabs();
  const [isEmpty, isRecording] = [process.window_samples === 0, known(latest?.recorded_bytes)];
  const save = async () =>
    saveBlob(`${process.name} last minute`, "numalab", await monitor.window(false, at && windowEnd(at)));
  const record = async () => {
    const made = await monitor.record(!isRecording);
    if (made instanceof File) await openFiles([made]);
    else if (made) {
      const unsaved = new File([made], `${process.name} at ${clockTime(Date.now() / 1000)}`);
      useExplorer.setState({ unsaved });
      await openFiles([unsaved]);
    }
  };
  if (latest?.pid !== process.pid)
    return <p className="muted small">Samples are kept only for the process that is being followed now.</p>;
  const minute = process.window_to_s ? `minute to ${clockTime(process.window_to_s)}` : "last minute";
  return (
    <section className="what-if-now" aria-label="What if?">
      <h3>
        What if?{" "}
        <span className="muted">
          Send the {minute} ({plural(process.window_samples, "sample")}) to
        </span>
      </h3>
      <div className="chips">
        {[{ id: undefined, name: "Explorer" }, ...labs].map(({ id, name }) => (
          <Button key={name} disabled={isEmpty} onClick={() => sendWindow(id, at)}>
            {name}
          </Button>
        ))}
        <Button disabled={isEmpty} onClick={() => save().catch(report("The last minute could not be saved"))}>
          A file
        </Button>
      </div>
      <div className="chips">
        {(isRecording || !process.has_exited) && (
          <Button onClick={() => record().catch(report("The recording failed"))}>
            {isRecording ? `Stop and open (${bytes(latest?.recorded_bytes)})` : "Record"}
          </Button>
        )}
        <Option name="keepsFeeding">Keep sending new samples</Option>
        {oneNode && <Option name="spread">Spread over a modelled machine</Option>}
      </div>
    </section>
  );
}

function Nobody({ isLive }: { isLive: boolean }) {
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    tell({ kind: "watch", pid: Number(new FormData(event.currentTarget).get("pid")) });
  };
  return (
    <Panel title="Follow a process" area="chosen">
      <p className="muted">
        Choose a {isLive && "process or a "}group in the table to see which nodes run its threads and hold its
        memory.
        {isLive &&
          " If the host allows it, a process’s accesses are sampled too. You can then replay its last minute in a lab."}
      </p>
      {isLive && (
        <form className="chips" onSubmit={submit}>
          <input
            className="field"
            name="pid"
            type="number"
            min={1}
            max={2 ** 31}
            required
            aria-label="Process id"
            placeholder="Process id"
          />
          <button type="submit" className="button">
            Follow
          </button>
        </form>
      )}
    </Panel>
  );
}

export function Chosen({ host, tick, marked }: { host: Host; tick: Tick; marked: Tenant | undefined }) {
  const monitor = useLive(monitorOf);
  const isNow = useLive((live) => live.cursor === null);
  const now = useAgedTo(tick);
  if (!marked) return <Nobody isLive={monitor !== undefined} />;
  const process = marked === tick.process ? tick.process : null;
  const oneNode = host.machine.nodes.length === 1;
  const close = () => (process ? tell({ kind: "watch", pid: null }) : useLive.setState({ group: null }));
  const head = (
    <>
      <h2 className="clipped" title={`${marked.name}, ${kindOf(marked)}`}>
        {marked.name} <span className="muted">{kindOf(marked)}</span>
      </h2>
      {(monitor || !process) && (
        <LinkButton look="small" onClick={close}>
          {process?.is_demo ? "Stop" : "Close"}
        </LinkButton>
      )}
    </>
  );
  const rows = [
    {
      name: `Threads, ${percent(marked.cpu_pct)} CPU`,
      amounts: whereItRuns(marked),
      value: count(sum(Object.values(marked.threads_by_node))),
    },
    {
      name: `Memory${marked.memory_read_s === null ? "" : `, ${age(now - marked.memory_read_s)} ago`}`,
      amounts: marked.bytes_by_node,
      value: bytes(marked.bytes),
    },
    // On one node, every mapping lies in the same place.
    ...(process?.mappings ?? [])
      .slice(0, oneNode ? 0 : 3)
      .map(({ name, policy, bytes_by_node: amounts }) => ({
        name: `· ${name.split("/").at(-1)} (${policy})`,
        amounts,
        value: bytes(sum(Object.values(amounts))),
      })),
  ];
  return (
    <Panel title="The chosen process or group" area="chosen" head={head}>
      <Scrolled>
        <dl>
          {[...rows.entries()].map(([at, { name, amounts, value }]) => (
            <div key={at}>
              <dt className="clipped">{name}</dt>
              <dd>
                <Spread host={host} amounts={amounts} why={marked.unread} />
              </dd>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
        <p className="muted">
          {marked.allowed_cpus &&
            `It may run on CPU ${marked.allowed_cpus}, and take memory from node ${marked.allowed_nodes}. `}
          {!process && marked.file_bytes !== null && `${bytes(marked.file_bytes)} are page cache. `}
          {marked.hugetlb_bytes > 0 && `${bytes(marked.hugetlb_bytes)} are hugetlb. `}
          {marked.unread}{" "}
          {process?.is_demo && "The demo reports its own loads and stores, including cache hits. "}
          <Prose text={process?.silence ?? (process?.samples ? samplesText(process.samples, oneNode) : "")} />{" "}
          <Prose text={process?.unsampled ?? ""} />
        </p>
        {monitor && process?.stall_s && !process.has_exited && (
          <Button onClick={() => tell({ kind: "insist" })}>
            Read its memory’s nodes (pauses it for about {number(process.stall_s)} s)
          </Button>
        )}
        {monitor && !process && (
          <Button onClick={() => tell({ kind: "watch", pid: marked.pid })}>Follow its largest process</Button>
        )}
      </Scrolled>
      {monitor && process && (
        <WhatIf monitor={monitor} process={process} oneNode={oneNode} at={isNow ? undefined : tick} />
      )}
    </Panel>
  );
}
