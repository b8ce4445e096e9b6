// The text, what was read of it, and how to get more.
import type { Diagnosis, Section } from "../engine/generated";
import { setForm } from "../state/forms";
import { Button } from "../ui/Button";
import { Command } from "../ui/Command";
import { Paragraphs } from "../ui/Paragraph";

const BOX = "diagnose-paste";
const MOST_SECTIONS = 12;

export function PasteBox({ pasted }: { pasted: string }) {
  return (
    <>
      <div className="spread">
        <label htmlFor={BOX}>Output of your commands</label>
        {pasted && (
          <Button look="quiet" onClick={() => setForm("diagnose", "")}>
            Clear
          </Button>
        )}
      </div>
      <textarea
        id={BOX}
        className="field"
        value={pasted}
        placeholder={"$ numactl -H\navailable: 2 nodes (0-1)\n…"}
        wrap="off"
        spellCheck={false}
        autoCapitalize="off"
        onChange={(event) => setForm("diagnose", event.target.value)}
      />
    </>
  );
}

function selectLines({ first_line, last_line }: Section): void {
  const box = document.getElementById(BOX) as HTMLTextAreaElement;
  const lines = box.value.split("\n");
  const lengthOf = (count: number) => lines.slice(0, count).join("\n").length;
  box.focus();
  box.setSelectionRange(lengthOf(first_line - 1) + Number(first_line > 1), lengthOf(last_line));
  box.scrollTop = (box.scrollHeight * (first_line - 1)) / lines.length;
}

export function Reading({ diagnosis: { sections, left_out, next } }: { diagnosis: Diagnosis }) {
  const read = sections.filter(({ format }) => format !== null);
  return (
    <>
      {read.length > 0 && (
        <section className="chips" aria-label="Parts that were read">
          <span className="muted">Recognised:</span>
          {read.slice(0, MOST_SECTIONS).map((section) => (
            <button
              key={section.first_line}
              type="button"
              className="tag"
              title={`Select lines ${section.first_line} to ${section.last_line}`}
              onClick={() => selectLines(section)}
            >
              {section.format}
            </button>
          ))}
          {read.length > MOST_SECTIONS && (
            <span className="muted">and {read.length - MOST_SECTIONS} more</span>
          )}
        </section>
      )}
      {left_out.length > 0 && (
        <section aria-label="Not read">
          <h2>Not read</h2>
          <Paragraphs className="muted" texts={left_out.slice(0, MOST_SECTIONS)} />
        </section>
      )}
      {next.length > 0 && (
        <section aria-label="To learn more">
          <h2>To learn more, run and paste</h2>
          {next.slice(0, 3).map(({ to_see, command }) => (
            <div key={command}>
              <p className="muted">To see {to_see}:</p>
              <Command text={command} />
            </div>
          ))}
        </section>
      )}
    </>
  );
}

export function Collect({ snippet }: { snippet: string }) {
  return (
    <details className="diagnose-collect">
      <summary>Collect everything with one paste</summary>
      <p className="muted">
        Run this on the host, and paste what it prints. It changes nothing. As root it sees other users’
        programs too.
      </p>
      <Command text={snippet.trimEnd()} />
    </details>
  );
}
