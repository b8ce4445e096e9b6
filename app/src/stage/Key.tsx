import type { ReactNode } from "react";

export function KeyItem({ mark, children }: { mark: string; children: ReactNode }) {
  return (
    <p className="key-item">
      <span className={`swatch ${mark}`} />
      {children}
    </p>
  );
}

export function LoadRamp() {
  return (
    <div>
      <div className="ramp" />
      <p className="spread">
        <span>idle</span>
        <span>saturated</span>
      </p>
    </div>
  );
}
