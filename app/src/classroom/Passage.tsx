// A lesson's prose. All of it is set as text.
import type { Figure, Words } from "../engine/generated";
import { Code } from "../ui/Command";
import { count, known, number, quantity } from "../ui/format";
import { Term } from "../ui/Term";

export function written({ value, unit }: Figure): string {
  if (unit === "×" && known(value)) return `${number(value)}×`;
  return unit === "" || unit === "pages" ? count(value) : quantity(value, unit);
}

function Span({ words }: { words: Words }) {
  if (words.kind === "figure") return <b className="from-run">{written(words.figure)}</b>;
  if (words.kind === "term") return <Term meaning={words.meaning}>{words.text}</Term>;
  if (words.kind === "code") return <Code text={words.text} />;
  return words.kind === "strong" ? <strong>{words.text}</strong> : words.text;
}

export function Passage({ text }: { text: Words[][] }) {
  return [...text.entries()].map(([at, spans]) => (
    <p key={at}>
      {[...spans.entries()].map(([place, words]) => (
        <Span key={place} words={words} />
      ))}
    </p>
  ));
}
