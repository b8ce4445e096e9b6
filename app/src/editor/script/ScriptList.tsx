// Choosing among a student's own scripts and the templates, and naming the one in the editor.
import { saveText } from "../../state/files";
import { useStorageRefuses } from "../../state/stored";
import { Button } from "../../ui/Button";
import { Select } from "../../ui/Select";
import { remove, rename, scriptWith, useOwnScripts } from "./ownScripts";
import { templatesOf } from "./reference";

export function ScriptChoice({ lab, onChoose }: { lab: string; onChoose: (source: string) => void }) {
  const own = useOwnScripts().filter((script) => script.lab === lab);
  const prompt = own.length > 0 ? `Your scripts (${own.length}) and templates` : "Start from a template";
  const options = [
    { id: "", label: prompt, disabled: true },
    ...own.toReversed().map(({ name, source }) => ({ id: source, label: name, group: "Your scripts" })),
    ...templatesOf(lab).map(({ title, source }) => ({ id: source, label: title, group: "Templates" })),
  ];
  return <Select label="Your scripts and templates" options={options} value="" onChange={onChoose} />;
}

export function ScriptName({ lab, text }: { lab: string; text: string }) {
  const script = scriptWith(useOwnScripts(), lab, text);
  const isRefused = useStorageRefuses();
  return (
    <div className="script-tools script-name">
      {isRefused ? (
        <span className="worse small">This browser cannot store scripts. Save yours as a file.</span>
      ) : script ? (
        <>
          <label>
            <span className="muted small">Kept as</span>
            <input
              key={script.name}
              className="field"
              maxLength={60}
              defaultValue={script.name}
              onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
              onBlur={({ target }) => rename(script, target.value.trim() || script.name)}
            />
          </label>
          <Button look="quiet" onClick={() => remove(script)}>
            Delete
          </Button>
        </>
      ) : (
        <span className="muted small">What you type is kept in this browser.</span>
      )}
      <Button look="quiet" onClick={() => saveText(script?.name ?? "policy", "rhai", "text/plain", text)}>
        Save a file
      </Button>
    </div>
  );
}
