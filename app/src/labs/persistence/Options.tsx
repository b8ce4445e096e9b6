// "… with [skew] at [latency], [place]".

import { asArray, asTable, valueAt } from "../../state/document";
import type { Picture } from "../../state/session";
import { quantity } from "../../ui/format";
import { Glossed, Term } from "../../ui/Term";
import { ChoiceInForce } from "../../workbench/ChoiceInForce";
import { PowerSwitch } from "./power";
import { isStepped } from "./runs";

const LATENCIES_NS = [160, 320, 1280];
const SKEW =
  "How unevenly the rows are used. With high skew, 90% of the transactions go to 10% of the rows. With low skew, half go to 20%.";

export function Options({ picture }: { picture: Picture }) {
  const { document } = picture.scenario;
  const nodes = asArray(valueAt(document, "machine.nodes"))
    .map(asTable)
    .sort((a, b) => Number(a.id) - Number(b.id));
  const cpu = nodes.find(({ cpus }) => cpus);
  const remote = nodes.filter((node) => node !== cpu).map(({ id }) => Number(id));
  return (
    <>
      <span className="phrase">
        <span>
          on <Glossed text="NVM" /> of
        </span>
        <ChoiceInForce
          picture={picture}
          name="device.latency_ns"
          label="Latency of the device"
          choices={(now: number) => [...new Set([...LATENCIES_NS, now])].sort((a, b) => a - b)}
          write={(ns) => quantity(ns, "ns")}
        />
        <ChoiceInForce
          picture={picture}
          name="device.node"
          label="Place of the device"
          choices={(now: number | null) => [...new Set([null, ...remote, now])]}
          write={(node) => (node === null ? "beside the CPU" : `on node ${node}`)}
        />
        {!isStepped(picture) && (
          <>
            <span>
              with <Term meaning={SKEW}>skew</Term>
            </span>
            <ChoiceInForce
              picture={picture}
              name="workload.skew"
              label="Skew"
              choices={() => ["low", "high"]}
              write={String}
            />
          </>
        )}
      </span>
      <PowerSwitch picture={picture} />
    </>
  );
}
