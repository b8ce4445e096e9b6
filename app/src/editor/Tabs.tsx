import type { KeyboardEvent, ReactNode } from "react";

interface Props<T> {
  id: string;
  tabs: readonly T[];
  current: T;
  label(tab: T): ReactNode;
  onChoose(tab: NoInfer<T>): void;
}

/** A tab list whose panel has the id `${id}-panel`. */
export function Tabs<T extends string>({ id, tabs, current, label, onChoose }: Props<T>) {
  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const next = step && tabs.at((tabs.indexOf(current) + step) % tabs.length);
    if (!next) return;
    // The arrow keys also step the player.
    event.stopPropagation();
    onChoose(next);
    document.getElementById(`${id}-${next}`)?.focus();
  }

  return (
    <div className="editor-tabs" role="tablist" onKeyDown={onKeyDown}>
      {tabs.map((tab) => (
        <button
          key={tab}
          type="button"
          role="tab"
          id={`${id}-${tab}`}
          aria-selected={tab === current}
          aria-controls={`${id}-panel`}
          tabIndex={tab === current ? 0 : -1}
          onClick={() => onChoose(tab)}
        >
          {label(tab)}
        </button>
      ))}
    </div>
  );
}
