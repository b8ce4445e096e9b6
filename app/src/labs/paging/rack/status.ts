// What is the matter with a server, in words from long to short.
import type { ServerView } from "../../../engine/generated";
import { percent, quantity } from "../../../ui/format";

export function statusWords({ state, delay_us, suspected, rebuilt_pct }: ServerView): string[] {
  const delay = quantity(delay_us, "µs");
  // It is not whole until the last page is back.
  const rebuilt = percent(rebuilt_pct === null ? null : Math.floor(rebuilt_pct));
  switch (state) {
    case "up":
      return suspected ? ["suspected", "?"] : [];
    case "slow":
      return suspected ? ["slow, suspected", "suspect", "?"] : [`slow, +${delay}`, `+${delay}`, "slow", "!"];
    case "failed":
      return suspected ? ["failed, detected", "detected", "failed", "×"] : ["failed", "×"];
    case "rebuilding":
      return rebuilt_pct === null
        ? ["replaced", "new", "+"]
        : [`rebuilding, ${rebuilt}`, `${rebuilt} rebuilt`, rebuilt, "+"];
  }
}
