import type { Exercise, Mark } from "../../engine/generated";
import { openText } from "../../state/actions";
import { LinkButton } from "../../ui/Button";
import { Icon } from "../../ui/Icon";

interface Props {
  number: number;
  exercise: Exercise;
  typed: string[];
  onTyped: (question: number, text: string) => void;
  /** Unset where none is asked for. */
  reasoning?: string;
  onReasoning: (text: string) => void;
  marks?: Mark[];
  /** Shows the marks, the worked answer and the way into the lab. */
  marked: boolean;
}

const LONGEST_REASONING = 4000;

export function Problem({ number, exercise, typed, onTyped, reasoning, onReasoning, marks, marked }: Props) {
  const { title, statement, given, questions, worked, scenario } = exercise;
  return (
    <section className="problem-sheet" aria-label={`Problem ${number}`}>
      <h2>
        {number}. {title}
      </h2>
      <p>{statement}</p>
      <ol className="given">
        {[...given.entries()].map(([at, item]) => (
          <li key={at}>{item}</li>
        ))}
      </ol>
      {[...questions.entries()].map(([at, { text, unit, answer }]) => (
        <div key={at} className="question">
          <label>
            <span>{text}</span>
            <input
              className="field"
              inputMode="numeric"
              maxLength={40}
              value={typed[at] ?? ""}
              onChange={({ target }) => onTyped(at, target.value)}
            />
            <span className="unit muted">{unit}</span>
          </label>
          {marks?.[at]?.read === null && marks[at].given.trim() && (
            <p className="worse">Write one whole number.</p>
          )}
          {marked && marks?.[at] && (
            <p className={marks[at].right ? "better" : "worse"}>
              <Icon name={marks[at].right ? "check" : "close"} />{" "}
              {marks[at].right ? "Right" : `The answer is ${answer}`}
            </p>
          )}
        </div>
      ))}
      {reasoning !== undefined && (
        <label className="reasoning">
          How you got there
          <textarea
            className="field"
            rows={3}
            maxLength={LONGEST_REASONING}
            value={reasoning}
            onChange={({ target }) => onReasoning(target.value)}
          />
        </label>
      )}
      {marked && marks && (
        <details>
          <summary>Worked answer</summary>
          <ol>
            {[...worked.entries()].map(([at, line]) => (
              <li key={at}>{line}</li>
            ))}
          </ol>
          {scenario && <LinkButton onClick={() => openText(scenario)}>Play it in the lab</LinkButton>}
        </details>
      )}
    </section>
  );
}
