import { planOn } from "../plan/form";

/** For a paste that lists the host's nodes. */
export function Onward({ pasted }: { pasted: string }) {
  return (
    <button type="button" className="button quiet" onClick={() => planOn(pasted)}>
      Plan a deployment on this host
    </button>
  );
}
