// First, because the palette is read from the style sheet as soon as the theme is imported.
import "./styles.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { placement } from "./labs/placement";
import { report } from "./state/session";
import { start } from "./state/start";
import { App } from "./workbench/App";

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <App lab={placement} />
  </StrictMode>,
);

start(placement.opening).catch(report("numalab could not start"));
