import { planOn } from "../plan/form";
import { Button } from "../ui/Button";

/** For a paste that lists the host's nodes. */
export function Onward({ pasted }: { pasted: string }) {
  return (
    <Button look="quiet" onClick={() => planOn(pasted)}>
      Plan a deployment on this host
    </Button>
  );
}
