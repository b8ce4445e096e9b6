// The form: a workload in the user's own units, and a host.
import { type ComponentProps, useId, useState } from "react";
import type { Problem } from "../engine/generated";
import { useSession } from "../state/session";
import { Button, LinkButton } from "../ui/Button";
import { Prose } from "../ui/Command";
import { Switch } from "../ui/Field";
import { capitalised } from "../ui/format";
import { Segmented } from "../ui/Segmented";
import { Select } from "../ui/Select";
import { OpenButton } from "../workbench/FileInput";
import { FIELDS, type FieldInfo, WORKLOADS } from "./fields";
import { changeSheet, type Sheet, typedIn } from "./form";

function Help({ id, help, problem }: { id: string; help: string; problem?: Problem }) {
  return (
    <p id={id} className={problem ? "worse" : "muted"} role={problem && "alert"}>
      <Prose
        text={problem ? `${capitalised(problem.message).replace(/\.?$/, ".")} ${problem.hint ?? ""}` : help}
      />
    </p>
  );
}

interface EntryProps extends ComponentProps<"input"> {
  label: string;
  help: string;
  problem?: Problem;
}

/** Each key that is typed gives a new plan, so there is nothing to submit. */
function Entry({ label, help, problem, className = "", ...input }: EntryProps) {
  const id = useId();
  return (
    <div className={`plan-entry ${className}`}>
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        className="field"
        autoComplete="off"
        spellCheck={false}
        aria-invalid={problem !== undefined}
        aria-describedby={`${id}-help`}
        {...input}
      />
      <Help id={`${id}-help`} help={help} problem={problem} />
    </div>
  );
}

interface Props {
  sheet: Sheet;
  problem?: Problem;
  /** Whether the host's bandwidth is only assumed. */
  isAssumed: boolean;
}

function PastedHost({ sheet, problem, isAssumed }: Props) {
  const [id, families] = [useId(), useSession((session) => session.catalog?.cpus) ?? []];
  const at = (key: string) => (problem?.key === key ? problem : undefined);
  return (
    <>
      <div className="plan-paste">
        <textarea
          className="field"
          aria-label="The host’s description"
          aria-invalid={at("host") !== undefined}
          aria-describedby={`${id}-help`}
          placeholder={"$ numactl -H\navailable: 2 nodes (0-1)\n…"}
          rows={5}
          wrap="off"
          spellCheck={false}
          value={sheet.pasted}
          onChange={(event) => changeSheet({ pasted: event.target.value })}
        />
        <Help
          id={`${id}-help`}
          help="Paste the output of `numactl -H` and `lscpu`. It stays on this computer, and in this page’s link."
          problem={at("host")}
        />
        <OpenButton className="link" onFile={(file) => file.text().then((pasted) => changeSheet({ pasted }))}>
          Or open a file
        </OpenButton>
      </div>
      <Entry
        className="wide"
        label="CPU"
        help={
          isAssumed
            ? "Name the CPU, so that its bandwidth can be looked up"
            : "Replaces the CPU named in the pasted text"
        }
        placeholder="such as EPYC 9354"
        list={`${id}-cpus`}
        value={sheet.cpu}
        problem={at("cpu")}
        onChange={(event) => changeSheet({ cpu: event.target.value })}
      />
      <datalist id={`${id}-cpus`}>
        {families.map((family) => (
          <option key={family} value={family} />
        ))}
      </datalist>
      <Switch
        label="Assume an empty host"
        help="Counts all memory as free"
        on={sheet.emptyHost}
        onChange={(emptyHost) => changeSheet({ emptyHost })}
      />
    </>
  );
}

export function PlanFields({ sheet, problem, isAssumed }: Props) {
  const machines = useSession((session) => session.catalog?.machines) ?? [];
  const [showsAll, setShowsAll] = useState(false);
  const fields = FIELDS[sheet.workload];
  const isShown = ({ key, isRare }: FieldInfo) =>
    !isRare || showsAll || `${sheet.workload}.${key}` in sheet.typed;
  const keys = [...fields.map(({ key }) => key), ...(sheet.machine ? [] : ["host", "cpu"])];
  return (
    <form className="plan-form" aria-label="Workload and host" onSubmit={(event) => event.preventDefault()}>
      <section>
        <h2>Workload</h2>
        <Segmented
          label="Workload"
          options={WORKLOADS}
          value={sheet.workload}
          onChange={(workload) => changeSheet({ workload, option: "" })}
        />
        {fields.filter(isShown).map(({ key, label, help, empty }) => (
          <Entry
            key={`${sheet.workload}.${key}`}
            className={key === "model" ? "wide" : ""}
            label={label}
            help={help}
            placeholder={empty}
            value={typedIn(sheet, key)}
            problem={problem?.key === key ? problem : undefined}
            onChange={(event) =>
              changeSheet({ typed: { ...sheet.typed, [`${sheet.workload}.${key}`]: event.target.value } })
            }
          />
        ))}
        {sheet.workload === "instances" && (
          <Switch
            label="Virtual machines"
            help="Gives commands for libvirt"
            on={sheet.vms}
            onChange={(vms) => changeSheet({ vms })}
          />
        )}
        {!fields.every(isShown) && <LinkButton onClick={() => setShowsAll(true)}>More settings</LinkButton>}
      </section>
      <section>
        <h2>Host</h2>
        <Select
          label="Host"
          options={[
            { id: "", label: "Your own host" },
            ...machines.map(({ id, name }) => ({ id, label: name })),
          ]}
          value={sheet.machine}
          onChange={(machine) => changeSheet({ machine })}
        />
        {sheet.machine ? (
          <>
            <p className="muted">{machines.find(({ id }) => id === sheet.machine)?.summary}</p>
            <Button onClick={() => changeSheet({ machine: "" })}>Paste your own host</Button>
          </>
        ) : (
          <PastedHost sheet={sheet} problem={problem} isAssumed={isAssumed} />
        )}
      </section>
      {problem && !keys.includes(problem.key ?? "") && <Help id="plan-problem" help="" problem={problem} />}
    </form>
  );
}
