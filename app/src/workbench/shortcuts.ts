// One table gives both the key handler and the list that `?` shows.
import { useEffect } from "react";
import { dismissNotice } from "../state/actions";
import { areResultsHidden } from "../state/classroom";
import { clock, useClock } from "../state/clock";
import { EVERYTHING, useExplorer } from "../state/explorer";
import { saveScenario } from "../state/files";
import { redo, undo } from "../state/history";
import { useSession } from "../state/session";
import { isExploring, openDialog, select, useView, type View } from "../state/view";
import { toggleProjector, useTheme } from "../theme/theme";
import { useWindowEvent } from "../ui/useWindowEvent";
import { type Lab, viewId } from "./lab";

interface Shortcut {
  does: string;
  shown: string[];
  /** By `event.key` in lower case, after `ctrl+` for Control or Command. */
  keys: Record<string, (event: KeyboardEvent, lab: Lab) => void>;
}

export const toggleSide = () => useView.setState(({ side }) => ({ side: side ? null : "inspector" }));

let hiddenByProjector: View["side"] = null;

/** In large type the side panel would take a third of the screen. A selection brings it back. */
export function toggleProjecting(): void {
  toggleProjector();
  const [{ projector }, { selection, side }] = [useTheme.getState(), useView.getState()];
  const hides = projector && !selection;
  useView.setState({ side: hides ? null : (side ?? hiddenByProjector) });
  hiddenByProjector = hides ? side : null;
}

/** Before a prediction there is no result to export. */
export const openExport = () => void (areResultsHidden() || openDialog("export"));

interface Player {
  toggle(): void;
  step(steps: number): void;
  jump(to: "start" | "end"): void;
}

const CLOCK: Player = {
  toggle: clock.toggle,
  step: clock.step,
  jump: (to) => (to === "start" ? clock.seek(0) : clock.visit(Infinity)),
};
const PLAYER_KEYS = /^( |\.|b|Arrow(Left|Right)|Page(Up|Down)|Home|End)$/i;
let player = CLOCK;

/** Gives the player's keys to a page that has a time of its own. */
export function usePlayerKeys(own: Player): void {
  useEffect(() => {
    player = own;
    return () => {
      player = CLOCK;
    };
  }, [own]);
}

const toggle = () => player.toggle();
const step = (direction: number) => (event: KeyboardEvent) =>
  player.step(direction * (event.shiftKey ? 10 : 1));
const pace = (change: number) => () => clock.setDoublings(useClock.getState().doublings + change);

const toEvent = (direction: 1 | -1) => () => {
  const lanes = useSession.getState().picture?.lanes ?? [];
  const [next] = lanes
    .flatMap(({ run }) => run.result.events.map((event) => event.time_s))
    .filter((time) => direction * (time - clock.now()) > 0)
    .sort((a, b) => direction * (a - b));
  if (next !== undefined) clock.visit(next);
};

function nextView(_: KeyboardEvent, lab: Lab): void {
  const { picture } = useSession.getState();
  if (isExploring()) useExplorer.setState(({ tab }) => ({ tab: tab === "explore" ? "decide" : "explore" }));
  if (!picture) return;
  const views = lab.views(picture);
  const current = Math.max(
    0,
    views.findIndex(({ id }) => id === viewId(useView.getState().view)),
  );
  useView.setState({ view: views[(current + 1) % views.length]?.id });
}

function dismiss(): void {
  if (useSession.getState().notice) dismissNotice();
  else if (isExploring()) useExplorer.setState({ focus: EVERYTHING });
  else select(undefined);
}

export const SHORTCUTS: Shortcut[] = [
  {
    does: "Play or pause",
    shown: ["Space", ".", "B"],
    keys: { " ": toggle, ".": toggle, b: toggle },
  },
  { does: "Step (ten with Shift)", shown: ["←", "→"], keys: { arrowleft: step(-1), arrowright: step(1) } },
  {
    does: "Ten steps, or a lesson’s last or next step",
    shown: ["Page Up", "Page Down"],
    keys: { pageup: () => player.step(-10), pagedown: () => player.step(10) },
  },
  { does: "Previous or next event", shown: ["[", "]"], keys: { "[": toEvent(-1), "]": toEvent(1) } },
  {
    does: "Start or end",
    shown: ["Home", "End"],
    keys: { home: () => player.jump("start"), end: () => player.jump("end") },
  },
  { does: "Slower or faster", shown: ["−", "+"], keys: { "-": pace(-1), "+": pace(1), "=": pace(1) } },
  { does: "Pick who steps next, in a linked list", shown: ["1", "2", "3"], keys: {} },
  { does: "Choose an answer in a lesson", shown: ["A", "B", "C"], keys: {} },
  { does: "Next view", shown: ["V"], keys: { v: nextView } },
  {
    does: "Switch between the chart and the table",
    shown: ["T"],
    keys: { t: () => useView.setState(({ dock }) => ({ dock: dock === "table" ? undefined : "table" })) },
  },
  { does: "Hide or show the side panel", shown: ["I"], keys: { i: toggleSide } },
  { does: "Tables behind the pictures, and export", shown: ["E"], keys: { e: openExport } },
  { does: "Projector mode", shown: ["P"], keys: { p: toggleProjecting } },
  { does: "Clear the message or selection", shown: ["Esc"], keys: { escape: dismiss } },
  {
    does: "Undo or redo",
    shown: ["Ctrl+Z", "Ctrl+Shift+Z"],
    keys: { "ctrl+z": (event) => (event.shiftKey ? redo() : undo()), "ctrl+y": redo },
  },
  { does: "Save the scenario", shown: ["Ctrl+S"], keys: { "ctrl+s": saveScenario } },
  { does: "Open a pasted link, or text such as numactl -H", shown: ["Ctrl+V"], keys: {} },
  { does: "This list", shown: ["?"], keys: { "?": () => openDialog("shortcuts") } },
];

const within = (target: EventTarget | null, selector: string) =>
  target instanceof Element && target.closest(selector) !== null;

export const isTyping = (target: EventTarget | null) =>
  within(target, "input:not([type=range], [type=checkbox], [type=radio]), textarea, [contenteditable=true]");

/** A button that was merely clicked keeps the focus, but should not take Space from the player. */
let clicked: Element | null = null;

/** Whether the key already means something where the focus is. */
export function isTaken({ key, target, ctrlKey, metaKey }: KeyboardEvent): boolean {
  if (isTyping(target) || document.querySelector("dialog[open]")) return true;
  if (ctrlKey || metaKey) return false;
  const plays =
    ["lab", "traces"].includes(useView.getState().page) || (player !== CLOCK && PLAYER_KEYS.test(key));
  if (!plays || areResultsHidden()) return !/^(\?|Escape|e|p)$/i.test(key) || within(target, "select");
  if (document.querySelector(".popover:popover-open") || within(target, ".drawer")) return true;
  if (key === " ") return target !== clicked && within(target, "button, summary, select, [type=checkbox]");
  // A clicker's keys must keep working after a menu has been used.
  if (within(target, "select")) return !/^(Page|\.|\?|Escape)/.test(key);
  return /^(Arrow|Home|End)/.test(key) && within(target, "input, .table-scroll");
}

export function useShortcuts(lab: Lab): void {
  useWindowEvent("keydown", (event) => {
    if (event.defaultPrevented || event.altKey || isTaken(event)) return;
    const name = (event.ctrlKey || event.metaKey ? "ctrl+" : "") + event.key.toLowerCase();
    const action = SHORTCUTS.find(({ keys }) => Object.hasOwn(keys, name))?.keys[name];
    if (!action) return;
    event.preventDefault();
    action(event, lab);
  });
  useWindowEvent("click", (event) => {
    if (event.detail > 0) clicked = document.activeElement;
  });
  useWindowEvent("focusin", () => {
    clicked = null;
  });
}
