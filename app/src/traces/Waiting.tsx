import type { Request } from "../engine/generated";
import type { Asking } from "../state/useAnswer";

export function Waiting<K extends Request["kind"]>({ label, asking }: { label: string; asking: Asking<K> }) {
  const { halted, progress, stop, goOn } = asking;
  return (
    <div className="awaited">
      <span>{halted ?? label}</span>
      {!halted && <progress aria-label={label} value={progress} />}
      <button type="button" className="button" onClick={halted ? goOn : stop}>
        {halted ? "Continue" : "Cancel"}
      </button>
    </div>
  );
}
