// Asks what the columns of a table mean, where their names do not say.
import { useState } from "react";
import { openFile, type UserTable, useTables } from "../state/opening";
import { report } from "../state/session";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Select } from "../ui/Select";
import { Explanation } from "./Notices";

const ROLES = {
  address: "Address",
  time_s: "Time, s",
  time_ms: "Time, ms",
  time_us: "Time, µs",
  time_ns: "Time, ns",
  time: "Time, unit unknown",
  thread: "Thread",
  pid: "Process",
  cpu: "CPU",
  op: "Read or write",
  period: "Sampling period",
  node: "Node of the page",
  latency: "Latency, cycles",
  latency_ns: "Latency, ns",
  data_src: "Data source",
};

const OPTIONS = Object.entries({ "": "Not used", ...ROLES }).map(([id, label]) => ({ id, label }));

const kindOf = (role: string) => role.replace(/_[mun]?s$/, "");
const close = () => useTables.setState({ asking: undefined });

function Picker({ table: { file, preview, columns, problem } }: { table: UserTable }) {
  const [picks, setPicks] = useState(() => Object.entries(columns).filter(([, name]) => name));
  const roleOf = (column: string) => picks.find(([, name]) => name === column)?.[0] ?? "";
  const choose = (column: string, role: string) => {
    const others = picks.filter(([other, name]) => name !== column && kindOf(other) !== kindOf(role));
    setPicks(role ? [...others, [role, column]] : others);
  };
  const read = () => {
    close();
    // An empty name takes a role from a column that was guessed to have it.
    const dropped = Object.keys(preview.guesses).filter(
      (role) => !picks.some(([own]) => kindOf(own) === kindOf(role)),
    );
    const named = Object.fromEntries([...dropped.map((role) => [role, ""]), ...picks]);
    openFile(file, named).catch(report(`${file.name} could not be used`));
  };
  const places = [...preview.names.entries()];
  const hasAddress = picks.some(([role]) => role === "address");
  return (
    <Dialog title="Name the columns" onClose={close}>
      <p>
        Say what the columns of <strong>{file.name}</strong> hold. Only the address is needed; time and thread
        tell much more.
      </p>
      {problem && (
        <div className="worse" role="alert">
          <Explanation problem={problem} />
        </div>
      )}
      <div className="column-picker">
        {places.map(([place, name]) => (
          <label key={place}>
            <strong className="clipped">{name}</strong>
            <code className="clipped muted">{preview.rows.map((row) => row[place]).join("  ")}</code>
            <Select
              label={name}
              options={OPTIONS}
              value={roleOf(name)}
              onChange={(role) => choose(name, role)}
            />
          </label>
        ))}
      </div>
      <Button look="primary" disabled={!hasAddress} onClick={read}>
        {hasAddress ? "Read the table" : "Choose the address first"}
      </Button>
    </Dialog>
  );
}

export function ColumnPicker() {
  const table = useTables((tables) => tables.asking);
  return table && <Picker key={JSON.stringify([table.file.name, table.columns])} table={table} />;
}
