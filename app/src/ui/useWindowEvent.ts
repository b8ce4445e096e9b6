import { useEffect, useEffectEvent } from "react";

/** Listens on the window for as long as the component is there. With `capture`, it hears of an event first. */
export function useWindowEvent<K extends keyof WindowEventMap>(
  type: K,
  listener: (event: WindowEventMap[K]) => void,
  { capture = false } = {},
): void {
  const onEvent = useEffectEvent(listener);
  useEffect(() => {
    const listening = new AbortController();
    addEventListener(type, (event) => onEvent(event), { capture, signal: listening.signal });
    return () => listening.abort();
  }, [type, capture]);
}
