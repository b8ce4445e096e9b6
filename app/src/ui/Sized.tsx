import type { ReactNode } from "react";
import { type Size, useSize } from "./useSize";

/** A box that takes its size from the page, and hands it to what it holds. */
export function Sized({ className, children }: { className?: string; children: (size: Size) => ReactNode }) {
  const [ref, size] = useSize<HTMLDivElement>();
  return (
    <div ref={ref} className={className}>
      {size && children(size)}
    </div>
  );
}
