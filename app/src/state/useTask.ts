import { useEffect, useEffectEvent } from "react";

/** Starts `task` whenever the key changes, and aborts it once the key has moved on. Null starts nothing. */
export function useTask(key: string | null, task: (signal: AbortSignal) => void): void {
  const start = useEffectEvent(task);
  useEffect(() => {
    if (key === null) return;
    const controller = new AbortController();
    start(controller.signal);
    return () => controller.abort();
  }, [key]);
}
