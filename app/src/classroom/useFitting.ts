import { useCallback } from "react";

/** The ways to save room, mildest first. projector.css says what each does. */
const SAVINGS = ["tight", "outcome-only", "small", "smallest"];

function shrinkToFit(box: HTMLElement): void {
  for (let taken = 0; taken <= SAVINGS.length; taken++) {
    box.dataset.fitting = SAVINGS.slice(0, taken).join(" ");
    if (box.scrollHeight <= box.clientHeight) break;
  }
}

/** A ref for a box of words that should need no scrolling. A teacher's own step may be of any length. */
export const useFitting = (isWanted: boolean) =>
  useCallback(
    (box: HTMLElement | null) => {
      if (!box || !isWanted) return;
      const refit = () => shrinkToFit(box);
      const [sizes, changes] = [new ResizeObserver(refit), new MutationObserver(refit)];
      sizes.observe(box);
      changes.observe(box, {
        subtree: true,
        childList: true,
        characterData: true,
        attributeFilter: ["open", "hidden"],
      });
      document.fonts.addEventListener("loadingdone", refit);
      return () => {
        sizes.disconnect();
        changes.disconnect();
        document.fonts.removeEventListener("loadingdone", refit);
      };
    },
    [isWanted],
  );
