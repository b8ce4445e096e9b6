import { useLayoutEffect, useRef } from "react";

/** Keeps a scrolling list's current item in its middle. `scrollIntoView` would move the page too. */
export function useInView<T extends HTMLElement>() {
  const ref = useRef<T>(null);
  const last = useRef<{ item: Element | null; room: string }>(null);
  useLayoutEffect(() => {
    const list = ref.current;
    const item = list?.querySelector<HTMLElement>("[aria-current=step]") ?? null;
    const room = `${list?.clientWidth} ${list?.clientHeight}`;
    if (item === last.current?.item && room === last.current.room) return;
    last.current = { item, room };
    if (!list || !item) return void list?.scrollTo(0, 0);
    const toMiddle = (offset: number, size: number, room: number) =>
      offset - size * Math.floor(room / size / 2);
    list.scrollTo(
      toMiddle(item.offsetLeft, item.offsetWidth, list.clientWidth),
      toMiddle(item.offsetTop, item.offsetHeight, list.clientHeight),
    );
  });
  return ref;
}
