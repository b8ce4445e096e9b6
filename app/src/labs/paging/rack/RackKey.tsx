import { KeyItem, LoadRamp } from "../../../stage/Key";

export function RackKey() {
  return (
    <>
      <div className="key-pairs">
        <KeyItem mark="rack-data">page or stripe</KeyItem>
        <KeyItem mark="rack-parity">parity</KeyItem>
        <KeyItem mark="rack-rebuild">rebuild traffic</KeyItem>
        <KeyItem mark="rack-request">request or receipt</KeyItem>
        <KeyItem mark="shared">clean frame</KeyItem>
        <KeyItem mark="rack-dirty">dirty frame</KeyItem>
        <KeyItem mark="rack-thread">thread on a core</KeyItem>
        <KeyItem mark="rack-suspected">suspected server</KeyItem>
      </div>
      <LoadRamp />
      <p>
        A server shows its pieces of a few pages, a column for each, and a bar for the bytes it stores. Of a
        large frame cache, the cells show shares.
      </p>
    </>
  );
}
