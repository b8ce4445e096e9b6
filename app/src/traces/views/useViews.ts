import { useEffect, useRef, useState } from "react";
import type { Answer } from "../../engine/client";
import type { Focus } from "../../engine/generated";
import { engine } from "../../state/engine";
import { report } from "../../state/session";

/** While a brush moves, rough answers follow it one at a time. The exact one comes when it rests. */
export function useViews(text: string, focus: Focus) {
  const [state, setState] = useState<{ answer: Answer<"views">; focus: Focus }>();
  const turn = useRef(Promise.resolve());
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const failed = report("The selection could not be shown");
    const show = (answer: Answer<"views">) => setState({ answer, focus });
    const ask = async () => {
      if (signal.aborted) return;
      const rough = await engine.request({ kind: "views", text, focus, rough: true });
      show(rough);
      if (rough.views.stride > 1)
        engine.request({ kind: "views", text, focus, rough: false }, { signal }).then(show, failed);
    };
    turn.current = turn.current.then(ask).catch(failed);
    return () => controller.abort();
  }, [text, focus]);
  return { answer: state?.answer, isExact: state?.focus === focus && state.answer.views.stride === 1 };
}
