import { useLayoutEffect, useRef, useState } from "react";
import type { Rect } from "./canvas";

/**
 * An element's size in design pixels, which are CSS pixels at a root font of 14 px. Drawings laid out in
 * them grow with the text on a large screen; `zoom` converts back.
 */
export interface Size {
  width: number;
  height: number;
  zoom: number;
}

export function useSize<T extends HTMLElement>() {
  const ref = useRef<T>(null);
  const [size, setSize] = useState<Size | null>(null);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      if (!entry?.contentRect.width || !entry.contentRect.height) return;
      const zoom = Number.parseFloat(getComputedStyle(document.documentElement).fontSize) / 14;
      setSize({ width: entry.contentRect.width / zoom, height: entry.contentRect.height / zoom, zoom });
    });
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return [ref, size] as const;
}

/** Design pixels as a CSS length. */
export const rem = (pixels: number) => `${pixels / 14}rem`;

/** The style that puts an element in a box. */
export const placedIn = ({ x, y, w, h }: Rect) => ({
  left: rem(x),
  top: rem(y),
  width: rem(w),
  height: rem(h),
});

/** Where a pointer event fell in the element that handles it. */
export function pointIn(event: { clientX: number; clientY: number; currentTarget: Element }, size: Size) {
  const box = event.currentTarget.getBoundingClientRect();
  return { x: (event.clientX - box.left) / size.zoom, y: (event.clientY - box.top) / size.zoom };
}
