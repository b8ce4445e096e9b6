// Keeps asking a monitor for the ticks that the page lacks. After a dropped connection that fills in what was missed.
import { problemOf } from "../engine/client";
import type { Host, LiveRequest } from "../engine/generated";
import { dismissNotice } from "../state/actions";
import { rest } from "../state/clock";
import { report } from "../state/session";
import type { Monitor } from "./monitor";
import { adopt, monitorOf, useLive } from "./store";

const POLL_MS = 400;
const RETRY_MS = 2000;
/** Beyond this the monitor's own history, which thins as it ages, is fetched afresh. */
const MOST_TICKS = 3000;

/** What the page knows of the monitor's present run. */
interface Contact {
  startedS?: number;
  /** How many of the page's ticks are from before the monitor restarted. It cannot send those again. */
  inherited: number;
  heardMs: number;
}

const layoutOf = (host: Host | null) => JSON.stringify([host?.name, host?.machine.nodes.map(({ id }) => id)]);

async function catchUp(monitor: Monitor, contact: Contact): Promise<void> {
  const before = useLive.getState();
  let { host } = before;
  let { startedS } = contact;
  let [earlier, own] = [before.ticks.slice(0, contact.inherited), before.ticks.slice(contact.inherited)];
  if (own.length > MOST_TICKS) own = [];
  for (let more = true; more; ) {
    const reply = await monitor.ask({ kind: "ticks", after: own.at(-1)?.sequence ?? 0 });
    const restarted = own.length > 0 && reply.started_s !== startedS;
    if (restarted) [earlier, own] = [[...earlier, ...own].slice(-MOST_TICKS), []];
    else own.push(...reply.ticks);
    [startedS, host, more] = [reply.started_s, reply.host ?? host, reply.has_more || restarted];
  }
  const live = useLive.getState();
  if (monitorOf(live) !== monitor) return;
  // The same port may lead to another host by now.
  if (layoutOf(host) !== layoutOf(before.host)) earlier = [];
  Object.assign(contact, { startedS, inherited: earlier.length, heardMs: Date.now() });
  const ticks = [...earlier, ...own];
  const isSame = ticks.length === live.ticks.length && ticks.at(-1) === live.ticks.at(-1);
  const spread = live.host ? live.spread : host?.machine.nodes.length === 1;
  useLive.setState({ host, spread, trouble: null, silentS: 0, ...(!isSame && { ticks }) });
}

export async function follow(monitor: Monitor): Promise<void> {
  adopt({ kind: "monitor", monitor });
  const contact: Contact = { inherited: 0, heardMs: Date.now() };
  const isCurrent = () => monitorOf(useLive.getState()) === monitor;
  while (isCurrent()) {
    try {
      await catchUp(monitor, contact);
      await rest(POLL_MS);
    } catch (error) {
      const silentS = (Date.now() - contact.heardMs) / 1000;
      if (isCurrent()) useLive.setState({ trouble: problemOf(error).message, silentS });
      await rest(RETRY_MS);
    }
  }
}

/** A request that changes what the monitor follows. Its effect is in the next tick. */
export function tell(request: LiveRequest): void {
  useLive.setState({ cursor: null, playing: true, group: null });
  dismissNotice();
  monitorOf(useLive.getState())?.ask(request).catch(report("The monitor could not do that"));
}
