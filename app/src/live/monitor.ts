// The ways to a monitor: `numalab serve` over HTTP, or the desktop app's own.
import type { LiveReply, LiveRequest } from "../engine/generated";
import { serverToken, takeOfferedToken } from "../state/liveStart";

const PATIENCE_MS = 30_000;
/** For news of the latest ticks, which is small and never waits for long. */
const POLLING_PATIENCE_MS = 6000;
/** A recording may be large, and come through a slow tunnel. */
const DOWNLOAD_PATIENCE_MS = 600_000;

export interface Monitor {
  ask(request: LiveRequest): Promise<LiveReply>;
  /** A minute's samples as a recording: the last, or the one up to the time `until`. */
  window(spread: boolean, until?: number): Promise<Blob>;
  /** Starting gives nothing. Stopping gives a file that is saved on this computer, or the bytes from a server. */
  record(on: boolean): Promise<File | ArrayBuffer | null>;
}

/** The token is read for each request, since a restarted server has a new one. */
export function servedMonitor(): Monitor {
  const call = async (route: string, body?: string, patienceMs = PATIENCE_MS) => {
    const headers = { Authorization: `Bearer ${serverToken()}` };
    const options = {
      method: body !== undefined ? "POST" : "GET",
      headers,
      body,
      signal: AbortSignal.timeout(patienceMs),
    };
    const response = await fetch(`/api/${route}`, options).catch(() => {
      throw new Error(
        "The server does not answer. Check the ssh tunnel, and that `numalab serve` still runs.",
      );
    });
    if (response.status === 401) {
      takeOfferedToken();
      throw new Error(
        "The token is missing or wrong. `numalab serve` prints a new address each time it starts: open that one, in this tab or another.",
      );
    }
    if (!response.ok) throw new Error((await response.text()).trim());
    return response;
  };
  return {
    ask: async (request) => {
      const isPoll = request.kind === "ticks" && request.after > 0;
      return (await call("live", JSON.stringify(request), isPoll ? POLLING_PATIENCE_MS : undefined)).json();
    },
    window: async (spread, until) =>
      (await call(`window${spread ? "/spread" : ""}${until ? `/to/${until}` : ""}`)).blob(),
    record: async (on) => {
      const response = await call(`recording/${on ? "start" : "stop"}`, "", DOWNLOAD_PATIENCE_MS);
      return on ? null : response.arrayBuffer();
    },
  };
}
