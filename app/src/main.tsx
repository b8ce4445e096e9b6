// First, because the palette is read from the style sheet as soon as the theme is imported.
import "./styles.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { LABS } from "./labs";
import { placement } from "./labs/placement";
import { keepOffline } from "./state/offline";
import { prepareLabsWith } from "./state/present";
import { report } from "./state/session";
import { start } from "./state/start";

const loaded = new Map([[placement.id, placement]]);

prepareLabsWith(async (id) => {
  const lab = await LABS.find((each) => each.id === id)?.load();
  if (lab) loaded.set(id, lab);
  return (picture) => lab?.dock?.(picture) !== undefined;
});

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <App labs={LABS} labOf={(id) => loaded.get(id ?? "") ?? placement} />
  </StrictMode>,
);

start(LABS[0].opening).catch(report("numalab could not start")).finally(keepOffline);
