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

/** A scale of colours, with its two ends. */
export const Ramp = ({ look, from, to }: { look?: string; from: string; to: string }) => (
  <>
    <div className={look ? `ramp ${look}` : "ramp"} />
    <p className="spread">
      <span>{from}</span>
      <span>{to}</span>
    </p>
  </>
);

export const LoadRamp = () => (
  <div>
    <Ramp from="idle" to="fully busy" />
  </div>
);

/** Beneath a picture: each swatch with its name, and its amount if it has one. */
export function Legend({
  label,
  items,
}: {
  label?: string;
  items: { look: string; name: string; amount?: string }[];
}) {
  return (
    <ul className="legend" aria-label={label}>
      {items.map(({ look, name, amount }) => (
        <li key={look}>
          <span className={`swatch ${look}`} /> {name} {amount && <strong>{amount}</strong>}
        </li>
      ))}
    </ul>
  );
}
