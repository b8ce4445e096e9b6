import { useCallback, useState } from "react";

/** Whether a box scrolls sideways, and whether more lies to its right. */
export function useOverflow() {
  const [scrolls, setScrolls] = useState(false);
  const [more, setMore] = useState(false);
  const ref = useCallback((box: HTMLElement | null) => {
    if (!box) return;
    const measure = () => {
      const hidden = box.scrollWidth - box.clientWidth;
      setScrolls(hidden > 2);
      setMore(hidden - box.scrollLeft > 2);
    };
    const observer = new ResizeObserver(measure);
    for (const element of [box, ...box.children]) observer.observe(element);
    box.addEventListener("scroll", measure);
    return () => {
      observer.disconnect();
      box.removeEventListener("scroll", measure);
    };
  }, []);
  return { ref, scrolls, more };
}
