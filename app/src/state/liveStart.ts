// Whether the app was opened for a live host: by `numalab serve`'s address, or as the desktop app.
import { keptText } from "./stored";

const TOKEN_KEY = "numalab.token";

export const isDesktop = "__TAURI_INTERNALS__" in globalThis;

/** Storage may be forbidden, and then the token does not outlast a reload. */
const remembered = (given: string | null) => keptText("sessionStorage", TOKEN_KEY, given) ?? given;

let token: string | null = null;
/** The token that another tab of this server was last opened with. */
let offered: string | null = null;
let otherTabs: BroadcastChannel | undefined;

export const serverToken = () => token;

/** For when the server refuses this tab's token, as it does after a restart. */
export function takeOfferedToken(): void {
  if (offered !== null) token = remembered(offered);
  offered = null;
}

/** Takes the token out of the address, so that no link carries it. Says whether there was one. */
export function takeTokenFromAddress(): boolean {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given === null) return false;
  token = remembered(given);
  otherTabs?.postMessage(given);
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}

/** Called once, at the start. Says whether to open on the Live page although the address does not name it. */
export function startsLive(): boolean {
  const isServed = document.documentElement.hasAttribute("data-served");
  token = remembered(null) ?? (isServed ? "" : null);
  otherTabs = new BroadcastChannel(TOKEN_KEY);
  otherTabs.onmessage = ({ data }) => {
    offered = String(data);
  };
  return takeTokenFromAddress() || ((isDesktop || (isServed && !location.hash)) && history.state === null);
}
