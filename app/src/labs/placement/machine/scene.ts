import type { Scene } from "../../../stage/scene";

export interface MachineScene extends Scene {
  /** A fault trace has no load to show. */
  faults: boolean;
}
