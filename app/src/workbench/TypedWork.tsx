// Work that is typed by hand into a scenario's key. What the engine refuses stays in its field, to be corrected.
import { type ComponentProps, useId, useState } from "react";
import { problemOf } from "../engine/client";
import type { Edit } from "../engine/generated";
import { applyEdits, dismissNotice } from "../state/actions";
import { FROM_THE_TOP } from "../state/present";
import { report } from "../state/session";
import { keptInTab } from "../state/stored";
import { Prose } from "../ui/Command";
import { capitalised } from "../ui/format";

interface Typed {
  text: string;
  /** The text in force when this was typed. Beside any other, the field shows that one. */
  over: string;
  refusal?: string;
}

/** By the key and the text in force, so that each scenario has its own. It outlasts the menu that holds the field, and a reload. */
const useTyped = keptInTab<Record<string, Typed | undefined>>("numalab.typed.1", {});

interface Props {
  name: string;
  text: string;
  /** Drops what only made sense for the old work. */
  cleanUp?: Edit[];
  /** Where the text in force is a variant's or an event's own. */
  editFor?: (text: string) => Edit;
}

/** A refusal becomes a message over the page, unless the field `isExplainedInPlace` when it comes. */
function useTypedWork({ name, text, cleanUp = [], editFor }: Props, isExplainedInPlace = () => false) {
  const place = `${name} ${text}`;
  const typed = useTyped((all) => all[place]);
  const set = (next?: Typed) => useTyped.setState({ [place]: next });
  // Accepted text stays in the field while its runs are computed.
  const [accepted, setAccepted] = useState<Typed>();
  if (accepted && accepted.over !== text) setAccepted(undefined);
  function apply(): void {
    if (!typed) return;
    const settle = (next?: Typed) => useTyped.getState()[place] === typed && set(next);
    dismissNotice();
    const edit = editFor?.(typed.text) ?? { kind: "set", key: name, value: typed.text };
    applyEdits([...cleanUp, edit], FROM_THE_TOP).then(
      () => {
        setAccepted(typed);
        settle();
      },
      (error) => {
        const { message, hint } = problemOf(error);
        settle({ ...typed, refusal: hint ? `${message}. ${hint}` : message });
        if (!isExplainedInPlace()) report("That change could not be made")(error);
      },
    );
  }
  const input: ComponentProps<"input"> = {
    value: (typed ?? accepted)?.text ?? text,
    spellCheck: false,
    "aria-invalid": typed?.refusal !== undefined,
    onChange: ({ target: { value } }) =>
      set(value === text && !accepted ? undefined : { text: value, over: text }),
    onKeyDown: ({ key, currentTarget }) => key === "Enter" && currentTarget.blur(),
    onBlur: () => typed?.refusal === undefined && apply(),
  };
  return { input, isPending: typed !== undefined, refusal: typed?.refusal };
}

/** The bare field. Once the work is accepted, the run plays from its start. */
export function TypedWork({ name, text, cleanUp, editFor, ...attributes }: Props & ComponentProps<"input">) {
  const { input, refusal } = useTypedWork({ name, text, cleanUp, editFor });
  return <input {...input} {...attributes} {...(refusal && { title: `Not in use: ${refusal}` })} />;
}

/** The same with a label and help, for a menu. */
export function TypedSetting({ label, help, ...work }: Props & { label: string; help?: string }) {
  const id = useId();
  // Leaving the field may have closed its menu.
  const { input, isPending, refusal } = useTypedWork(work, () => document.getElementById(id) !== null);
  return (
    <div className="setting wide">
      <label htmlFor={id}>{label}</label>
      <input {...input} id={id} className="field" aria-describedby={`${id}-help`} />
      <p id={`${id}-help`} role={refusal && "alert"} className={refusal ? "worse" : "muted"}>
        {refusal ? <Prose text={capitalised(refusal)} /> : help}
        {isPending && !refusal && " Press Enter to use it."}
      </p>
    </div>
  );
}
