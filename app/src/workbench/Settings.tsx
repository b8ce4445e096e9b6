// A policy's parameters, generated from what the policy declares.
import type { ParameterInfo } from "../engine/generated";
import { changeTime, edit, showVariants } from "../state/actions";
import type { Lane, Picture } from "../state/session";
import { useFromNow } from "../state/view";
import { Button } from "../ui/Button";
import { Field, Switch } from "../ui/Field";
import { Icon } from "../ui/Icon";
import { Popover } from "../ui/Popover";
import { useLab } from "./lab";
import { Changes, usePolicy } from "./PolicyMenu";

type Value = number | boolean | string;

interface ParameterProps {
  parameter: ParameterInfo;
  value: Value;
  onChange: (value: Value) => void;
}

function Parameter({ parameter: { label, help, kind }, value, onChange }: ParameterProps) {
  if (kind.type === "switch")
    return <Switch label={label} help={help} on={value === true} onChange={onChange} />;
  if (kind.type === "script") return null;
  if (kind.type === "text")
    return <Field label={label} help={help} value={String(value)} onCommit={onChange} />;
  return (
    <Field
      label={label}
      help={help}
      unit={kind.unit}
      range={kind}
      value={String(value)}
      onCommit={(text) => onChange(Number(text))}
    />
  );
}

function Parameters({ lane }: { lane: Lane }) {
  const { period, info } = usePolicy(lane, useFromNow());
  const tunable = info?.parameters.filter(({ kind }) => kind.type !== "script") ?? [];
  if (tunable.length === 0) return <p className="muted">{period.label} has no parameters.</p>;
  const at = (name: string, value: Value) =>
    ({ kind: "set_parameter", variant: lane.index, name, value, at_s: changeTime() }) as const;
  const current = ({ name, kind }: ParameterInfo) => period.parameters[name] ?? kind.default;
  const changed = tunable.filter((parameter) => current(parameter) !== parameter.kind.default);
  return (
    <>
      {tunable.map((parameter) => (
        <Parameter
          key={parameter.name}
          parameter={parameter}
          value={current(parameter)}
          onChange={(value) => edit(at(parameter.name, value))}
        />
      ))}
      <Button
        disabled={changed.length === 0}
        onClick={() => edit(...changed.map(({ name, kind }) => at(name, kind.default)))}
      >
        Restore the defaults
      </Button>
    </>
  );
}

export function Settings({ picture, lane }: { picture: Picture; lane: Lane }) {
  const { shown } = picture.scenario;
  const { PaneSettings } = useLab();
  const tunable = picture.entry.policies.some(({ parameters }) => parameters.length > 0);
  return (
    <Popover
      label={`Settings of ${lane.variant.label}`}
      className="button quiet icon"
      face={<Icon name="sliders" />}
    >
      {(close) => (
        <div className="settings">
          <div className="spread">
            <h2>{lane.variant.label}</h2>
            {shown[0] !== lane.index && (
              <Button
                onClick={() => {
                  showVariants((now) => [lane.index, ...now]);
                  close();
                }}
              >
                Make baseline
              </Button>
            )}
          </div>
          <Changes lane={lane}>
            {tunable && <Parameters lane={lane} />}
            {PaneSettings && <PaneSettings picture={picture} lane={lane} />}
          </Changes>
        </div>
      )}
    </Popover>
  );
}
