import type { CodeView } from "../../../../engine/generated";
import { nodeColour } from "../../../../theme/palette";
import { useInView } from "../useInView";

/** A thread's code, with the line that runs next. */
export function Listing({ thread }: { thread: CodeView }) {
  const { label, socket, operation, code, line, in_section } = thread;
  const lines = useInView<HTMLOListElement>();
  return (
    <figure className="listing" aria-label={`${label}’s code`} style={{ "--hue": nodeColour(socket) }}>
      <figcaption>
        <span className="clipped">
          <strong>{label}</strong> {operation ?? "has finished"}
        </span>
        {in_section && <span className="section">in critical section</span>}
      </figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard */}
      <ol ref={lines} tabIndex={0}>
        {code.map(({ text, inert }, i) => (
          <li
            // biome-ignore lint/suspicious/noArrayIndexKey: a line's number is its identity
            key={`${operation} ${i}`}
            aria-current={i === line && "step"}
            title={inert ? `${text} does nothing here` : text}
          >
            {inert ? <s>{text}</s> : text}
          </li>
        ))}
      </ol>
    </figure>
  );
}
