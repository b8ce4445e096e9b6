// The header's two menus, which lead to every page.
import { type KeyboardEvent, useEffect, useId, useRef } from "react";
import { Popover } from "../../ui/Popover";
import type { LabLoader } from "../lab";
import { type Destination, type Door, useExamineDoor, useLearnDoor } from "./doors";

function Entry({ destination, close }: { destination: Destination; close: () => void }) {
  const { name, about, isCurrent, open } = destination;
  const id = useId();
  const go = () => {
    close();
    open();
  };
  return (
    <div className="entry">
      <button type="button" aria-describedby={id} aria-current={isCurrent} onClick={go}>
        {name}
      </button>
      <span id={id} className="summary">
        {about}
      </span>
    </div>
  );
}

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const entries = [...event.currentTarget.querySelectorAll("button")];
  const at = entries.findIndex((entry) => entry.matches(":focus"));
  const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  entries.at(to % entries.length)?.focus();
}

function Menu({ door, close }: { door: Door; close: () => void }) {
  const menu = useRef<HTMLFieldSetElement>(null);
  useEffect(() => {
    const find = (selector: string) => menu.current?.querySelector<HTMLElement>(selector);
    (find("[aria-current=true]") ?? find("button"))?.focus({ preventScroll: true });
  }, []);
  return (
    <fieldset ref={menu} className="destinations" aria-label="Pages" onKeyDown={moveFocus}>
      {door.sections.map(({ heading, destinations }) => (
        <div key={heading}>
          <h2>{heading}</h2>
          {destinations.map((destination) => (
            <Entry key={destination.name} destination={destination} close={close} />
          ))}
        </div>
      ))}
    </fieldset>
  );
}

export function Pages({ labs }: { labs: LabLoader[] }) {
  const doors = [useLearnDoor(labs), useExamineDoor()];
  return (
    <nav className="doors" aria-label="Pages">
      {doors.map((door) => (
        <Popover
          key={door.name}
          label={`${door.name}: ${door.current ?? door.contents}`}
          className={door.current ? "door current" : "door"}
          face={
            <>
              <strong>{door.name}</strong> <span className="clipped">{door.current ?? door.contents}</span>
            </>
          }
        >
          {(close) => <Menu door={door} close={close} />}
        </Popover>
      ))}
    </nav>
  );
}
