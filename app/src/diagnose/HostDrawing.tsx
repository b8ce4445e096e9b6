// The pasted host on the shared stage. A snapshot has no traffic between nodes, so nothing moves.
import { type ReactNode, useMemo } from "react";
import type { HostPicture } from "../engine/generated";
import { centredLayout, measuredRun, measuredScenery } from "../stage/measured";
import { Stage } from "../stage/Stage";
import type { Scenery, Timekeeper } from "../stage/usePainting";
import { Panel, Plot } from "../traces/Panel";
import type { Size } from "../ui/useSize";
import { cardHeight, cardTable, paintCard } from "./card";

const WIDEST_CARD = 520;
const STILL: Timekeeper = { now: () => 0, follow: () => () => undefined };

function Drawing({ picture, size }: { picture: HostPicture; size: Size }) {
  const { machine } = picture;
  const run = useMemo(() => measuredRun(machine, "measured", 1, [[]]), [machine]);
  const scenery = useMemo((): Scenery => {
    const layout = centredLayout(machine, size, { w: WIDEST_CARD * machine.nodes.length, h: size.height });
    return measuredScenery(machine, layout, run, (scene, node, card) =>
      paintCard(scene, picture, node, card),
    );
  }, [machine, picture, run, size]);
  return (
    <Stage
      showing={{ machine, run, size, scenery, playing: false, timekeeper: STILL }}
      tables={() => [cardTable(picture)]}
    />
  );
}

export function HostDrawing({ picture, head }: { picture: HostPicture; head: ReactNode }) {
  const count = picture.cards.length;
  const rows = count <= 2 ? 1 : count <= 16 ? 2 : 3;
  const hasCells = picture.cards.some(({ free_bytes }) => free_bytes !== null);
  const style = {
    "--rows": rows,
    "--card": `${cardHeight(picture) / 14}rem`,
    "--cells": hasCells ? "10rem" : "2rem",
  };
  return (
    <div className="diagnose-host" style={style}>
      <Panel
        title="The host"
        area="host"
        head={
          <>
            <h2>{picture.program ? `The host, with ${picture.program}` : "The host"}</h2>
            {head}
          </>
        }
      >
        <Plot>{(size) => <Drawing picture={picture} size={size} />}</Plot>
      </Panel>
    </div>
  );
}
