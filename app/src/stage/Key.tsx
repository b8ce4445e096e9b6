import type { ReactNode } from "react";
import { Glossed } from "../ui/Term";

export function KeyItem({ mark, children }: { mark: string; children: ReactNode }) {
  return (
    <p className="key-item">
      <span className={`swatch ${mark}`} />
      {typeof children === "string" ? (
        <span>
          <Glossed text={children} />
        </span>
      ) : (
        children
      )}
    </p>
  );
}

export function LoadRamp() {
  return (
    <div>
      <div className="ramp" />
      <p className="spread">
        <span>idle</span>
        <span>fully busy</span>
      </p>
    </div>
  );
}
