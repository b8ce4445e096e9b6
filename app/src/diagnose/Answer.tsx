import type { Diagnosis, Health, HostFinding, PlacedDevice } from "../engine/generated";
import { Recipes } from "../traces/decide/Recipes";
import { Figures } from "../traces/Figures";
import { Panel } from "../traces/Panel";
import { Command } from "../ui/Command";
import { capitalised } from "../ui/format";
import { Paragraphs } from "../ui/Paragraph";
import { Statement } from "../workbench/Basis";
import { HostDrawing } from "./HostDrawing";
import { Onward } from "./Onward";

const HEALTH: Record<Health, string> = {
  healthy: "No problem found",
  could_not_see: "Not everything could be checked",
  warning: "Warning",
  problem: "Problem",
};

function Devices({ devices }: { devices: PlacedDevice[] }) {
  const lines = [...new Set(devices.map(({ command }) => command))];
  return (
    <ul className="diagnose-devices">
      {lines.map((line) => {
        const alike = devices.filter(({ command }) => command === line);
        const { node = null, cpus = null } = alike[0] ?? {};
        return (
          <li key={line}>
            <strong>{alike.map(({ name }) => name).join(", ")}</strong>
            <span className="muted">
              {node === null ? "Node unknown" : `Node ${node}`}
              {cpus && `, CPUs ${cpus}`}
            </span>
            {line && <Command text={line} />}
          </li>
        );
      })}
    </ul>
  );
}

function Remedy({ finding, devices }: { finding: HostFinding; devices: PlacedDevice[] }) {
  const { kind, recipes, commands, confirm } = finding;
  if (recipes.length > 0) return <Recipes title="What to do" text={null} recipes={recipes} />;
  if (commands.length === 0) return null;
  return (
    <Panel title={kind === "device_locality" ? "Commands for each device" : "What to do"} area="recipes">
      {kind === "device_locality" ? <Devices devices={devices} /> : <Command text={commands.join("\n")} />}
      {confirm && (
        <>
          <p className="muted small">
            To confirm it, time your program both ways. Put its full command after the two dashes.
          </p>
          <Command text={confirm} />
        </>
      )}
    </Panel>
  );
}

export function Answer({ diagnosis, pasted }: { diagnosis: Diagnosis; pasted: string }) {
  const { health, verdict, findings, unseen, devices, picture, tables } = diagnosis;
  const [first, ...others] = findings;
  return (
    <>
      <header aria-live="polite">
        <span className="diagnose-level" data-level={health}>
          {HEALTH[health]}
        </span>
        <h1>{verdict.replace(/\.$/, "")}</h1>
        {first && <Statement text={first.text} basis={first.basis} />}
        <Paragraphs className="muted" texts={unseen.slice(0, 4)} />
      </header>
      {picture && (
        <HostDrawing picture={picture} head={diagnosis.lists_every_node && <Onward pasted={pasted} />} />
      )}
      {first && <Remedy finding={first} devices={devices} />}
      {others.map((finding) => (
        <section key={finding.title + finding.text} className="diagnose-finding" aria-label={finding.title}>
          <h2>
            <span className="diagnose-level" data-level={finding.level}>
              {capitalised(finding.level)}
            </span>{" "}
            {finding.title}
          </h2>
          <Statement text={finding.text} basis={finding.basis} />
          <Remedy finding={finding} devices={devices} />
        </section>
      ))}
      {tables.length > 0 && (
        <details className="diagnose-tables">
          <summary>The figures that were read</summary>
          {[...tables.entries()].map(([at, table]) => (
            <Figures key={at} table={table} />
          ))}
        </details>
      )}
    </>
  );
}
