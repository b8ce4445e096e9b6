// The pages that work on one text of the user's: a paste to diagnose, and the form of a plan.
import { create } from "zustand";
import { keptInTab } from "./stored";
import { useView } from "./view";

const FORM_PAGES = ["diagnose", "plan"] as const;
export type FormPage = (typeof FORM_PAGES)[number];

export interface Form {
  page: FormPage;
  text: string;
}

/** What was last typed, pasted or opened. Back may show an earlier text, and must not put that in its place. */
const useLatest = keptInTab<Record<FormPage, string>>("numalab.forms.1", { diagnose: "", plan: "" });

export const useForms = create(() => useLatest.getState());

export const showForm = ({ page, text }: Form) => useForms.setState({ [page]: text });

export const showLatestForm = (page: FormPage) => showForm({ page, text: useLatest.getState()[page] });

export function setForm(page: FormPage, text: string): void {
  showForm({ page, text });
  useLatest.setState({ [page]: text });
}

/** On a line of its own, after what is there. */
export function appendPaste(text: string): void {
  const earlier = useForms.getState().diagnose;
  setForm("diagnose", earlier && text && !earlier.endsWith("\n") ? `${earlier}\n${text}` : earlier + text);
}

export const asFormPage = (page: string | null) => FORM_PAGES.find((own) => own === page);

export function formOnScreen(): Form | null {
  const page = asFormPage(useView.getState().page);
  return page ? { page, text: useForms.getState()[page] } : null;
}
