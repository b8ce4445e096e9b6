import type { MachineView } from "../../../engine/generated";
import type { Scene } from "../../../stage/scene";

export interface MachineScene extends Scene {
  machine: MachineView;
  /** A fault trace has no load to show. */
  faults: boolean;
}
