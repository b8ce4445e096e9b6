import { KeyItem, LoadRamp } from "../../../stage/Key";

export function RackKey() {
  return (
    <>
      <div className="key-pairs">
        <KeyItem mark="rack-data">page or stripe</KeyItem>
        <KeyItem mark="rack-parity">parity</KeyItem>
        <KeyItem mark="rack-rebuild">rebuild traffic</KeyItem>
        <KeyItem mark="rack-request">request or acknowledgement</KeyItem>
        <KeyItem mark="shared">clean frame</KeyItem>
        <KeyItem mark="rack-dirty">dirty frame</KeyItem>
        <KeyItem mark="rack-thread">thread on a core</KeyItem>
        <KeyItem mark="rack-suspected">server that seems to have failed</KeyItem>
      </div>
      <LoadRamp />
      <p>
        The client’s cells are its frames: slots that each hold one page. If it has many, each cell stands for
        several. A server shows its pieces of a few pages, one column for each page.
      </p>
    </>
  );
}
