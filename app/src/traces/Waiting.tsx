import type { Request } from "../engine/generated";
import type { Asking } from "../state/useAnswer";
import { Button } from "../ui/Button";

export function Waiting<K extends Request["kind"]>({ label, asking }: { label: string; asking: Asking<K> }) {
  const { halted, progress, stop, goOn } = asking;
  return (
    <div className="awaited">
      <span>{halted ?? label}</span>
      {!halted && <progress aria-label={label} value={progress} />}
      <Button onClick={halted ? goOn : stop}>{halted ? "Continue" : "Cancel"}</Button>
    </div>
  );
}
