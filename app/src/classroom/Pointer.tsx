// Rings the part of the screen that a step speaks of.
import type { Target } from "../engine/generated";
import { LinkButton } from "../ui/Button";

const SELECTORS: Record<Target, string> = {
  pages: ".masthead .doors",
  sentence: ".bench > .sentence",
  headline: ".headline > div",
  views: ".headline > :last-child",
  "first-pane": ".pane:first-child",
  "last-pane": ".pane:last-child",
  policy: ".pane:last-child .pane-head",
  figures: ".pane-foot",
  player: ".transport",
  timeline: ".dock",
  inspector: ".inspector",
  findings: ".evidence",
  verdict: ".ruling",
};

/** What has an edge of its own is ringed on it, and the rest with some air. */
const FRAMED: Target[] = ["pages", "first-pane", "last-pane", "timeline", "inspector", "findings", "policy"];

export function Pointer({ target }: { target: Target | null }) {
  const ring =
    target &&
    `outline: 2px solid var(--accent); outline-offset: ${FRAMED.includes(target) ? "-2px" : "0.3rem"}`;
  // A wide corner would cut into text that has no padding.
  const radius = target === "verdict" ? "1px" : "var(--radius-large)";
  const show = () =>
    document.querySelector(SELECTORS[target ?? "first-pane"])?.scrollIntoView({ block: "start" });
  return (
    <>
      {target && <style>{`${SELECTORS[target]} { ${ring}; border-radius: ${radius} }`}</style>}
      <LinkButton look="show-me" onClick={show}>
        See the scene ↓
      </LinkButton>
    </>
  );
}
