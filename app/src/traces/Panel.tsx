import { greatest } from "d3";
import { createContext, type ReactNode, use } from "react";
import type { Basis as Kind } from "../engine/generated";
import { Sized } from "../ui/Sized";
import { Term } from "../ui/Term";
import type { Size } from "../ui/useSize";
import { Basis } from "../workbench/Basis";
import type { Fact } from "../workbench/inspector/Facts";

/** The model wrote the trace, so nothing in it is measured. */
export const Simulated = createContext(false);

function useShownBasis() {
  const isSimulated = use(Simulated);
  return (basis: Kind): Kind => (isSimulated && basis !== "unknown" ? "modelled" : basis);
}

export function Source({ basis }: { basis: Kind }) {
  return <Basis basis={useShownBasis()(basis)} />;
}

/** For a list: one `note` that says where most of its figures come from, and a `mark` for each of the others. */
export function useCommonBasis(items: { basis: Kind }[]) {
  const shown = useShownBasis();
  const all = items.map(({ basis }) => shown(basis)).filter((basis) => basis !== "unknown");
  const common = greatest(all, (basis) => all.filter((other) => other === basis).length);
  return {
    note: common && (
      <p className="muted small">
        These figures are <Basis basis={common} />
        {all.some((basis) => basis !== common) && ", unless marked"}.
      </p>
    ),
    mark: (basis: Kind) =>
      basis !== "unknown" &&
      shown(basis) !== common && (
        <span className="muted">
          (<Source basis={basis} />)
        </span>
      ),
  };
}

/** Figures in a panel of findings. `mark` follows a figure. */
export function FactList({ facts, mark }: { facts: Fact[]; mark?: (at: number) => ReactNode }) {
  return (
    <dl>
      {facts.map(([label, value, meaning], at) => (
        <div key={label}>
          <dt>
            <Term meaning={meaning}>{label}</Term>
          </dt>
          <dd>
            {value} {mark?.(at)}
          </dd>
        </div>
      ))}
    </dl>
  );
}

interface Props {
  title: string;
  /** Names its place in the grid. */
  area: string;
  basis?: Kind;
  /** What the panel shows, for a title that cannot say it all. */
  meaning?: string;
  /** Stands in place of the title. */
  head?: ReactNode;
  foot?: ReactNode;
  children: ReactNode;
}

export function Panel({ title, area, basis, meaning, head, foot, children }: Props) {
  return (
    <section className={`trace-panel ${area}`} aria-label={title}>
      <header>
        {head ?? (
          <h2>
            <Term meaning={meaning}>{title}</Term>
          </h2>
        )}
        {basis && <Source basis={basis} />}
      </header>
      {children}
      {foot && <footer>{foot}</footer>}
    </section>
  );
}

/** Takes the room that a panel has left, and scrolls. */
export function Scrolled({ children }: { children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it.
    <div className="scrolled" tabIndex={0}>
      {children}
    </div>
  );
}

/** The room that a panel has left, for a drawing. */
export function Plot({ children }: { children: (size: Size) => ReactNode }) {
  return <Sized className="chart">{children}</Sized>;
}
