// Where else ticks can come from: a server, a recording, or Prometheus.
import { type FormEvent, useState } from "react";
import { problemOf } from "../engine/client";
import { sampleSource } from "../state/files";
import { isDesktop, serverToken } from "../state/liveStart";
import { report } from "../state/session";
import { readStored, store } from "../state/stored";
import { Button } from "../ui/Button";
import { Command } from "../ui/Command";
import { Paragraph } from "../ui/Paragraph";
import { follow } from "./following";
import { servedMonitor } from "./monitor";
import { playRecording } from "./opening";
import { browserGet, fetchRange, listHosts } from "./prometheus";
import { monitorOf, play, useLive } from "./store";

const SERVER_KEY = "prometheus";
const SAMPLE = "live-guest.jsonl";
const SPANS = { "5 minutes": 300, "1 hour": 3600, "6 hours": 21_600, "1 day": 86_400, "1 week": 604_800 };

const desktop = () => import("./desktopMonitor");

/** The host that the app came from, or else the shipped recording. */
export async function openDefault(): Promise<void> {
  if (isDesktop) void follow((await desktop()).desktopMonitor(null));
  else if (serverToken() === null) await playSample();
  else void follow(servedMonitor());
}

/** After a server's address was opened in this tab. A page that was watching the server goes on, with its ticks. */
export async function watchServer(): Promise<void> {
  if (!monitorOf(useLive.getState())) await openDefault();
}

async function playSample(): Promise<void> {
  const blob = await sampleSource({ file: SAMPLE })();
  await playRecording("a real kernel on four emulated nodes", blob);
}

function submitted(event: FormEvent<HTMLFormElement>): Record<string, string> {
  event.preventDefault();
  return Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>;
}

function Prometheus({ onDone }: { onDone: () => void }) {
  const [hosts, setHosts] = useState<string[]>([]);
  const [state, setState] = useState<{ busy?: boolean; problem?: string }>({});
  const submit = async ({ server = "", span, end, instance }: Record<string, string>) => {
    const get = isDesktop ? (await desktop()).desktopGet : browserGet;
    const to = Math.floor((end ? Date.parse(end) : Date.now()) / 1000);
    const range = {
      server: server.trim().replace(/\/(graph|query|targets)\b.*$/, ""),
      from: to - Number(span),
      to,
    };
    if (!instance) {
      setHosts(await listHosts(get, range));
      return store(SERVER_KEY, range.server);
    }
    const { host, ticks } = await fetchRange(get, range, instance);
    play({ kind: "prometheus", name: instance }, host, ticks);
    onDone();
  };
  const onSubmit = (event: FormEvent<HTMLFormElement>) => {
    setState({ busy: true });
    submit(submitted(event)).then(
      () => setState({}),
      (error) => setState({ problem: problemOf(error).message }),
    );
  };
  return (
    <form aria-label="Prometheus" onSubmit={onSubmit}>
      <label className="wide">
        Prometheus server
        <input
          className="field"
          name="server"
          placeholder="http://localhost:9090"
          defaultValue={String(readStored(SERVER_KEY) ?? "")}
          required
          onChange={() => setHosts([])}
        />
      </label>
      <label>
        Span
        <select className="select" name="span" defaultValue={3600}>
          {Object.entries(SPANS).map(([label, seconds]) => (
            <option key={label} value={seconds}>
              {label}
            </option>
          ))}
        </select>
      </label>
      <label>
        End time (empty means now)
        <input className="field" name="end" type="datetime-local" />
      </label>
      {hosts.length > 0 && (
        <label>
          Host
          <select className="select" name="instance">
            {hosts.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
      )}
      <button type="submit" className="button primary" disabled={state.busy}>
        {hosts.length > 0 ? "Play the range" : "Find hosts"}
      </button>
      {state.problem && <Paragraph className="worse" role="alert" text={state.problem} />}
    </form>
  );
}

export function HowToWatch() {
  return (
    <>
      <Paragraph text="A browser cannot read a host. Run this on any Linux host, with or without `sudo`, and open the address that it prints:" />
      <Command text="numalab serve" />
      <Paragraph
        className="muted"
        text="To build that command from numalab's source, run `npm run build && cargo build --release`. For the desktop app, run `npm run desktop`."
      />
    </>
  );
}

export function Sources({ onDone }: { onDone: () => void }) {
  const choose = (open: () => Promise<void>) => {
    onDone();
    open().catch(report("That source could not be opened"));
  };
  const attach = (event: FormEvent<HTMLFormElement>) => {
    const { address = "" } = submitted(event);
    choose(async () => void follow((await desktop()).desktopMonitor(address.trim())));
  };
  return (
    <div className="live-sources">
      <h3>A running host</h3>
      {isDesktop ? (
        <form aria-label="Server" onSubmit={attach}>
          <Paragraph text="The app never runs as root. To measure what needs root, or to watch another host through ssh, run `sudo numalab serve` there." />
          <label className="wide">
            The address that it prints
            <input className="field" name="address" placeholder="http://127.0.0.1:7654/#token=…" required />
          </label>
          <button type="submit" className="button">
            Attach
          </button>
        </form>
      ) : (
        <HowToWatch />
      )}
      {(isDesktop || serverToken() !== null) && (
        <Button onClick={() => choose(openDefault)}>
          {isDesktop ? "Watch this computer" : "Watch the serving host"}
        </Button>
      )}
      <h3>A recording</h3>
      <Paragraph text="Save the output of `numalab live --json` to a file, and drop it anywhere on this page." />
      <Button onClick={() => choose(playSample)}>Play the sample</Button>
      <h3>Any host, from Prometheus</h3>
      <Prometheus onDone={onDone} />
    </div>
  );
}
