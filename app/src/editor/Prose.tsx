import type { Problem } from "../engine/generated";

/** The engine's wording, in which backticks mark code. */
export function Prose({ text }: { text: string }) {
  return text.split("`").map((part, index) =>
    // biome-ignore lint/suspicious/noArrayIndexKey: the parts of a sentence have no identity but their place
    index % 2 === 1 ? <code key={index}>{part}</code> : part,
  );
}

/** The engine writes messages to follow "line 3:", in lower case and without a full stop. */
export function sentence(message: string): string {
  return message.charAt(0).toUpperCase() + message.slice(1) + (/[.?!]$/.test(message) ? "" : ".");
}

// In a long list of rows, the note may be far from the button that caused it.
function reveal(note: HTMLElement | null): void {
  note?.scrollIntoView({ block: "nearest" });
}

export function ProblemNote({ problem, id }: { problem: Problem | undefined; id?: string }) {
  if (!problem) return null;
  return (
    <p className="editor-problem" role="alert" id={id} key={problem.message} ref={reveal}>
      <Prose text={`${sentence(problem.message)} ${problem.hint ?? ""}`} />
    </p>
  );
}
