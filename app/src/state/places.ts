// A place is a page with what it holds. Each step of the browser's history has one, and each has an address.
import { type ClassFile, classLink, useClassroom } from "./classroom";
import { asFormPage, type Form, showForm, useForms } from "./forms";
import { asBarePage, encodeClassLink, encodeFormLink, encodePageLink, fitsInLink } from "./link";
import { type OpenedTrial, useTrial } from "./trial";
import { useView, type View } from "./view";

export type Place =
  | Form
  | { page: "homework"; assignment: ClassFile | null }
  | { page: "trial"; opened?: OpenedTrial }
  | { page: "lab" | "traces" | "lessons" | "live" | "claims" };

/** The other pages stand in front of the scenario, which waits behind them. */
export const showsScenario = ({ page }: Pick<View, "page">) => page === "lab" || page === "traces";

export function placeOnScreen(): Place {
  const { page } = useView.getState();
  if (page === "diagnose" || page === "plan") return { page, text: useForms.getState()[page] };
  if (page === "homework") return { page, assignment: useClassroom.getState().assignment };
  if (page === "trial") return { page, opened: useTrial.getState().opened };
  return { page };
}

export function showPlace(place: Place): void {
  if ("text" in place) showForm(place);
  if (place.page === "homework") useClassroom.setState({ assignment: place.assignment });
  if (place.page === "trial") useTrial.setState({ opened: place.opened });
  useView.setState({ page: place.page });
}

/** Typing in a form leads to no other place. */
export const isSamePlace = (a: Place, b: Place) =>
  asFormPage(a.page) ? a.page === b.page : JSON.stringify(a) === JSON.stringify(b);

/** The hash that opens the lesson or homework on screen, if there is one and it fits. */
export function classHash(): string | null {
  const link = classLink();
  const fits = link && !("source" in link && "text" in link.source && !fitsInLink(link.source.text));
  return fits ? encodeClassLink(link) : null;
}

/** Null where the address is the scenario's. What is too long for an address is in the history's entry alone. */
export function hashOfPlace(place: Place): string | null {
  if ("text" in place) return encodeFormLink(fitsInLink(place.text) ? place : { ...place, text: "" });
  const bare = asBarePage(place.page);
  if (bare) return encodePageLink(bare);
  return classHash() ?? (showsScenario(place) ? null : "");
}
