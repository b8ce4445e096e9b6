import { KeyItem, LoadRamp } from "../../../stage/Key";
import { machineOf, type Picture } from "../../../state/session";
import { huesRepeat } from "../../../theme/palette";

export function PageKey() {
  return (
    <>
      <KeyItem mark="">page used only by the node of that colour</KeyItem>
      <KeyItem mark="shared">page used by several nodes</KeyItem>
      <KeyItem mark="unused">page not in use</KeyItem>
      <KeyItem mark="copy">copy of a page</KeyItem>
    </>
  );
}

export function MachineKey({ picture }: { picture: Picture }) {
  const { faults, scenario } = picture;
  return (
    <>
      <KeyItem mark="thread">
        {scenario.trace ? "thread" : "thread: filled while it computes, pale while it waits"}
      </KeyItem>
      <PageKey />
      <KeyItem mark="dot">
        {faults ? "a fault from that node on a remote page" : "data on its way to the node of that colour"}
      </KeyItem>
      {!faults && <LoadRamp />}
      <p>
        A node’s large figure is{" "}
        {faults ? "the memory that its pages take" : "the share of all requests that its memory serves"}. The
        thin bar is its memory in use.
        {!faults && " A link’s load includes requests and coherence messages, which get no dots."}
        {huesRepeat(machineOf(scenario).nodes.length) && " Node colours repeat every eight nodes."}
        {machineOf(scenario).links_inferred && " Links are inferred."}
      </p>
    </>
  );
}
