// First, because the palette is read from the style sheet as soon as the theme is imported.
import "./styles.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { LABS } from "./labs";
import { report } from "./state/session";
import { start } from "./state/start";
import { App } from "./workbench/App";

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <App labs={LABS} />
  </StrictMode>,
);

start(LABS[0].opening).catch(report("numalab could not start"));
