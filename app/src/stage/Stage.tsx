// Cards and the traffic between them. React places the canvases; painting follows the clock.
import { type ComponentProps, memo, type RefObject, useRef } from "react";
import { stageTables, TableBehind } from "../charts/TableBehind";
import { placedIn } from "../ui/useSize";
import { Meanings } from "./Meanings";
import { type Scenery, type Showing, usePainting } from "./usePainting";
import type { Painted } from "./usePointer";

interface ButtonsProps {
  scenery: Scenery;
  /** For buttons that stay pressed: the node that is, if any. */
  pressed?: number | null;
  onNode: (node: number, byKeyboard: boolean) => void;
}

/** Makes the nodes reachable by keyboard. */
export const NodeButtons = memo(({ scenery: { cards, name }, pressed, onNode }: ButtonsProps) =>
  cards.map(
    (card, node) =>
      card.w > 0 && (
        <button
          key={name(node)}
          type="button"
          className="node-button"
          aria-label={name(node)}
          aria-pressed={pressed === undefined ? undefined : node === pressed}
          style={placedIn(card)}
          onClick={(event) => onNode(node, event.detail === 0)}
        />
      ),
  ),
);

interface Props extends ComponentProps<"div"> {
  showing: Showing;
  painted?: RefObject<Painted>;
  /** What a screen reader gets, in place of the run's figures at the playhead. */
  tables?: ComponentProps<typeof TableBehind>["make"];
}

export function Stage({ showing, painted, tables, children, ...rest }: Props) {
  const { run, scenery, timekeeper } = showing;
  const stage = useRef<HTMLDivElement>(null);
  const own = useRef<Painted>({ hits: [], flows: [] });
  const { boardCanvas, dotCanvas } = usePainting(showing, painted ?? own);
  return (
    <div ref={stage} className="stage" {...rest}>
      <canvas ref={boardCanvas} />
      <canvas ref={dotCanvas} className="traffic" />
      {children}
      <Meanings stage={stage} painted={painted ?? own} zoom={showing.size.zoom} />
      <TableBehind
        make={tables ?? (() => stageTables(run, scenery.frameAt(timekeeper.now()), scenery.name))}
      />
    </div>
  );
}
