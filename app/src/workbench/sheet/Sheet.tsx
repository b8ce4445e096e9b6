// The frame that close-ups and studies share: a caption, a body that takes the room left, and a foot.
import type { ReactNode } from "react";
import { useEnded } from "../../state/ended";
import type { Lane } from "../../state/session";
import { Button } from "../../ui/Button";
import { Sized } from "../../ui/Sized";
import type { Size } from "../../ui/useSize";
import "./sheet.css";

export function Sheet({ children }: { children: ReactNode }) {
  return <div className="sheet">{children}</div>;
}

export function Body({ children }: { children: (size: Size) => ReactNode }) {
  return <Sized className="sheet-body">{children}</Sized>;
}

/** Fills a body, and scrolls where the content is larger. */
export function Scroll({ children }: { children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
    <div className="sheet-scroll" tabIndex={0}>
      {children}
    </div>
  );
}

export function ScrollingBody({ children }: { children: ReactNode | ((size: Size) => ReactNode) }) {
  return (
    <Body>{(size) => <Scroll>{typeof children === "function" ? children(size) : children}</Scroll>}</Body>
  );
}

/** Why the run stopped, once the playhead has come that far. */
export function Stopped({ lane }: { lane: Lane }) {
  const { failure } = lane.run.result;
  return (
    useEnded(lane) &&
    failure && (
      <p className="failure clipped" title={failure}>
        {failure}
      </p>
    )
  );
}

export interface Remedy {
  label: string;
  act: () => void;
}

/** Takes the place of a view that has nothing to show. */
export function Unavailable({ children, remedy }: { children: ReactNode; remedy?: Remedy }) {
  return (
    <div className="unavailable">
      <p>{children}</p>
      {remedy && <Button onClick={remedy.act}>{remedy.label}</Button>}
    </div>
  );
}
