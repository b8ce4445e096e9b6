// The pasted host on the shared stage. A snapshot has no traffic between nodes, so nothing moves.
import { type CSSProperties, type ReactNode, useMemo } from "react";
import type { HostPicture, RunResult } from "../engine/generated";
import { paintLanes } from "../stage/flows";
import { centredLayout, wiredScenery } from "../stage/measured";
import { Stage } from "../stage/Stage";
import type { Scenery, Timekeeper } from "../stage/usePainting";
import { Run } from "../state/run";
import { Panel, Plot } from "../traces/Panel";
import type { Size } from "../ui/useSize";
import { cardHeight, cardTable, paintCard } from "./card";

const WIDEST_CARD = 520;
const STILL: Timekeeper = { now: () => 0, follow: () => () => undefined };
const NO_FRAMES: RunResult = {
  duration_s: 1,
  failure: null,
  metrics: {},
  basis: "measured",
  events: [],
  frames: {
    frame_s: 1,
    count: 1,
    metrics: [],
    node_fields: [],
    link_fields: [],
    values: { offset: 0, length: 0 },
  },
};

function Drawing({ picture, size }: { picture: HostPicture; size: Size }) {
  const { machine, noun } = picture;
  const run = useMemo(
    () => new Run("", NO_FRAMES, new Float32Array(), machine.nodes.length, machine.links.length),
    [machine],
  );
  const scenery = useMemo((): Scenery => {
    const layout = centredLayout(machine, size, { w: WIDEST_CARD * machine.nodes.length, h: size.height });
    return {
      ...wiredScenery(machine, layout, run),
      name: (node) => `${noun} ${machine.nodes[node]?.id}`,
      frameAt: () => 0,
      paintBoard(scene, flows) {
        paintLanes(scene, flows);
        for (const [node, card] of layout.cards.entries()) paintCard(scene, picture, node, card);
      },
    };
  }, [machine, noun, picture, run, size]);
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
    <div className="diagnose-host" style={style as CSSProperties}>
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
