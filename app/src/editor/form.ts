import { createContext, use, useState } from "react";
import { problemOf } from "../engine/client";
import type { Problem } from "../engine/generated";
import type { Change } from "./changes";

export interface Form {
  document: unknown;
  apply(changes: Change[]): Promise<void>;
}

export const FormContext = createContext<Form>({ document: {}, apply: async () => {} });

/** The form, and the problem that this control's latest change met. */
export function useChanges() {
  const { document, apply } = use(FormContext);
  const [problem, setProblem] = useState<Problem>();

  /** Resolves to whether the changes were accepted. */
  async function attempt(changes: () => Change[]): Promise<boolean> {
    try {
      await apply(changes());
      setProblem(undefined);
      return true;
    } catch (error) {
      setProblem(problemOf(error));
      return false;
    }
  }

  return { document, problem, setProblem, attempt };
}
