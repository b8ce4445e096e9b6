// A host as it runs, as it was recorded, or as Prometheus kept it.
import { sum } from "d3";
import { useEffect, useState } from "react";
import type { Host, Tick } from "../engine/generated";
import { clock } from "../state/clock";
import { report } from "../state/session";
import { Button } from "../ui/Button";
import { Prose } from "../ui/Command";
import { Dialog } from "../ui/Dialog";
import { bytes, capitalised, plural } from "../ui/format";
import { Paragraph } from "../ui/Paragraph";
import { Chosen } from "./Chosen";
import { Evidence } from "./Evidence";
import { tell } from "./following";
import { Nodes } from "./Nodes";
import { Player } from "./Player";
import { outlookHeadline } from "./ServerOutlook";
import { openDefault, Sources } from "./Sources";
import { isGapBefore, type Origin, shownIndex, useLive } from "./store";
import { Tenants } from "./Tenants";
import { clockTime } from "./wording";
import "../traces/traces.css";
import "../traces/views/views.css";
import "../traces/decide/decide.css";
import "./live.css";

function headline({ machine }: Host, tick: Tick, origin: Origin): string {
  if (tick.findings[0]) return tick.findings[0].title;
  if (machine.nodes.length === 1) return "One node, so all memory is local";
  if (tick.verdict?.outcome === "cannot_tell") return "The memory of some busy processes cannot be checked";
  return origin.kind === "prometheus"
    ? `The history of ${origin.name}, from Prometheus`
    : "No placement problem was found";
}

function Toolbar({ host, tick, origin }: { host: Host; tick: Tick; origin: Origin }) {
  const [choosing, setChoosing] = useState(false);
  const isDemo = useLive(({ ticks }) => ticks.at(-1)?.process?.is_demo && !ticks.at(-1)?.process?.has_exited);
  const isLost = useLive(({ trouble }) => trouble !== null);
  const { nodes } = host.machine;
  const size = [
    plural(nodes.length, "node"),
    plural(
      sum(nodes, (node) => node.cpu_count),
      "CPU",
    ),
    bytes(sum(tick.nodes, (node) => node.memory_bytes)),
  ];
  return (
    <div className="sentence">
      <p className="host-line">
        <span className={`tag ${isLost ? "lost" : origin.kind}`}>
          {
            { monitor: isLost ? "disconnected" : "live", recording: "recording", prometheus: "Prometheus" }[
              origin.kind
            ]
          }
        </span>{" "}
        <strong>{origin.kind === "recording" ? capitalised(origin.name) : host.name}</strong>{" "}
        <span className="muted">
          {size.join(", ")}, Linux {host.kernel}
        </span>
      </p>
      <div className="tools">
        {origin.kind === "monitor" && (
          <Button
            disabled={isLost}
            onClick={() => tell(isDemo ? { kind: "watch", pid: null } : { kind: "demo" })}
          >
            {isDemo ? "Stop the demo load" : "Run a demo load"}
          </Button>
        )}
        <Button onClick={() => setChoosing(true)}>Other sources</Button>
      </div>
      {choosing && (
        <Dialog title="Sources" onClose={() => setChoosing(false)}>
          <Sources onDone={() => setChoosing(false)} />
        </Dialog>
      )}
    </div>
  );
}

export default function LivePage() {
  const live = useLive();
  const { origin, host, ticks, cursor, playing, trouble, group } = live;
  useEffect(() => {
    clock.pause();
    if (!useLive.getState().origin) openDefault().catch(report("The recording could not be opened"));
  }, []);
  const index = shownIndex(live);
  const tick = ticks[index];
  if (!origin || !host || !tick) {
    return (
      <main className="page">
        <div className="welcome">
          <h1>{trouble ? "This host cannot be read" : "Reading the host…"}</h1>
          {trouble && (
            <>
              <Paragraph role="alert" text={capitalised(trouble)} />
              <Sources onDone={() => undefined} />
            </>
          )}
        </div>
      </main>
    );
  }
  const inGap = cursor !== null && isGapBefore(tick, cursor);
  const marked =
    tick.tenants.find(({ kind, cgroup }) => group && kind !== "process" && cgroup === group) ??
    tick.process ??
    undefined;
  const { process } = tick;
  const canModel = marked === process && host.modelled_machine && process?.samples?.modelled;
  const modelled = (live.prefersModel && canModel) || undefined;
  const title = process && modelled ? outlookHeadline(process.name, modelled) : headline(host, tick, origin);
  return (
    <div className="explorer live">
      <main className="bench">
        <Toolbar host={host} tick={tick} origin={origin} />
        <section className="ruling" aria-label="Summary">
          <h1>{inGap ? "Nothing was measured at that time. Showing the next reading" : title}</h1>
          {trouble && (
            <p className="caution" role="alert">
              Connection lost. Showing data from {clockTime(tick.time_s)}, and reconnecting.{" "}
              <Prose text={capitalised(trouble)} />
            </p>
          )}
        </section>
        <div className={modelled ? "watching on-model" : "watching"}>
          <Nodes
            host={host}
            canModel={Boolean(canModel)}
            isModelled={Boolean(modelled)}
            ticks={ticks}
            index={index}
            moving={playing && !trouble}
            marked={marked}
          />
          <Chosen host={host} tick={tick} marked={marked} />
          <Tenants host={host} tick={tick} marked={marked} />
        </div>
        <Player key={origin.kind} host={host} />
      </main>
      <Evidence host={host} tick={tick} modelled={modelled} />
    </div>
  );
}
