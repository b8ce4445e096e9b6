import type { PaneView } from "../../../workbench/lab";
import { RANKS_VIEW, Ranks } from "../../../workbench/sheet/Ranks";

export const ranks: PaneView = {
  ...RANKS_VIEW,
  View: (pane) => <Ranks {...pane} topOf={({ run }) => run.result.paging?.answer?.top ?? []} />,
};
