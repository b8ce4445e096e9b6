// The engine's plan for the form, and the ways in and out of the page.
import { useState } from "react";
import { problemOf } from "../engine/client";
import type { Plan, Problem } from "../engine/generated";
import { openText } from "../state/actions";
import { engine } from "../state/engine";
import { report } from "../state/session";
import { useTask } from "../state/useTask";
import { requestOf, type Sheet, takeHost } from "./form";

/** No description of a host is longer, and the engine would refuse it. */
const LONGEST_HOST_BYTES = 1 << 20;

export interface Planning {
  /** The latest plan. It stays while the next is worked out, and while a field is half typed. */
  plan?: Plan;
  problem?: Problem;
  isCurrent: boolean;
}

export function usePlan(sheet: Sheet): Planning {
  const key = JSON.stringify(requestOf(sheet));
  const hasHost = Boolean(sheet.machine || sheet.pasted.trim());
  const [state, setState] = useState<{ key?: string; plan?: Plan; problem?: Problem }>({});
  useTask(`${hasHost} ${key}`, (signal) => {
    if (!hasHost) return setState({});
    engine.request({ ...requestOf(sheet), kind: "plan" }, { signal }).then(
      ({ plan }) => signal.aborted || setState({ key, plan }),
      (error) => signal.aborted || setState(({ plan }) => ({ key, plan, problem: problemOf(error) })),
    );
  });
  return { plan: state.plan, problem: state.problem, isCurrent: state.key === key && !state.problem };
}

/** Without ids, it opens the two best. */
export function openInLab(sheet: Sheet, options: string[] = []): void {
  engine
    .request({ kind: "plan_scenario", ...requestOf(sheet), options })
    .then(({ text }) => openText(text))
    .catch(report("The options could not be opened in the lab"));
}

/** Makes the files the host, if that is what they describe. */
export async function takeIfHost(sheet: Sheet, files: File[]): Promise<boolean> {
  if (files.reduce((sum, { size }) => sum + size, 0) > LONGEST_HOST_BYTES) return false;
  const text = (await Promise.all(files.map((file) => file.text()))).join("\n");
  const isHost = await engine.request({ ...requestOf(sheet), kind: "plan", host: { text, cpu: "" } }).then(
    () => true,
    (error) => problemOf(error).key !== "host",
  );
  if (isHost) takeHost(text);
  return isHost;
}
