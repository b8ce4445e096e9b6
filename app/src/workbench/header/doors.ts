// Every page, grouped by what people come to do: learn, or examine a system of their own.
import { openExplorer, openLab, openPage } from "../../state/actions";
import { useSession } from "../../state/session";
import { useView, type View } from "../../state/view";
import { type LabLoader, useLab } from "../lab";

export interface Destination {
  name: string;
  /** What a visitor finds or does there. */
  about: string | undefined;
  isCurrent: boolean;
  open: () => void;
}

/** One menu of the header. */
export interface Door {
  name: string;
  /** Stands beside the name while the page on screen belongs to the other door. */
  contents: string;
  /** The name of the page on screen, if it belongs to this door. */
  current: string | undefined;
  sections: { heading: string; destinations: Destination[] }[];
}

const PAGES = {
  lessons: { name: "Lessons", about: "Guided steps through the labs, with practice and homework." },
  claims: {
    name: "Published figures",
    about: "How closely the labs' models match the results of research papers.",
  },
  diagnose: { name: "Diagnose", about: "Paste the output of numactl or numastat, and see what is wrong." },
  traces: {
    name: "Trace explorer",
    about: "Open a recording of a program, and find the memory that slows it down.",
  },
  live: { name: "Live", about: "Watch the nodes and processes of a host as it runs." },
  plan: { name: "Plan", about: "Describe a host and a workload, and get the command that places it." },
};

const destinationsOf = (pages: (keyof typeof PAGES)[], shown: View["page"]) =>
  pages.map(
    (page): Destination => ({
      ...PAGES[page],
      isCurrent: page === (shown === "homework" ? "lessons" : shown),
      open: () => (page === "traces" ? openExplorer() : openPage(page)),
    }),
  );

const currentOf = (destinations: Destination[]) => destinations.find(({ isCurrent }) => isCurrent)?.name;

export function useLearnDoor(loaders: LabLoader[]): Door {
  const shown = useLab();
  const entries = useSession((session) => session.catalog?.labs);
  const page = useView((view) => view.page);
  const labs = loaders.flatMap(({ id, opening, topic }): Destination[] => {
    const entry = entries?.find((each) => each.id === id);
    if (!entry) return [];
    const about = topic ?? entry.scenarios.find((scenario) => scenario.id === opening)?.question;
    const isCurrent = page === "lab" && id === shown.id;
    return [{ name: entry.name, about, isCurrent, open: () => openLab(id, opening) }];
  });
  const others = destinationsOf(["lessons", "claims"], page);
  return {
    name: "Learn",
    contents: "Labs and lessons",
    current: currentOf([...labs, ...others]),
    sections: [
      { heading: "Experiment in a simulated lab", destinations: labs },
      { heading: "Study", destinations: others },
    ],
  };
}

export function useExamineDoor(): Door {
  const page = useView((view) => view.page);
  const running = destinationsOf(["diagnose", "traces", "live"], page);
  const planned = destinationsOf(["plan"], page);
  const all = [...running, ...planned];
  return {
    name: "Examine your system",
    contents: all.map(({ name }) => name).join(", "),
    // Only a file leads to a trial, so the menu does not list it.
    current: page === "trial" ? "Trial results" : currentOf(all),
    sections: [
      { heading: "A program that already runs", destinations: running },
      { heading: "A program that you are about to start", destinations: planned },
    ],
  };
}
