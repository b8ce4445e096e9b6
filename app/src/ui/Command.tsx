import { Fragment, useEffect, useState } from "react";
import { IconButton } from "./Icon";
import { Glossed } from "./Term";

/** Resolves to false where the browser withholds the clipboard, as it does over plain HTTP. */
export async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

/** Lines break between words only: a break after a hyphen would split an option. */
export function Code({ text }: { text: string }) {
  return (
    <code className="by-words">
      {[...text.matchAll(/\S+\s*/g)].map((word) => (
        <Fragment key={word.index}>
          <span>{word[0].replace("\n", "")}</span>
          {word[0].includes("\n") && <br />}
        </Fragment>
      ))}
    </code>
  );
}

export function Command({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <span className="command">
      <Code text={text} />
      <IconButton
        icon={copied ? "check" : "copy"}
        label={copied ? "Copied" : "Copy the command"}
        onClick={() => copyText(text).then(setCopied)}
      />
    </span>
  );
}

/** The engine's prose. Code stands between backticks, and an indented line is a command to copy. */
export function Prose({ text, glossed }: { text: string; glossed?: boolean }) {
  const pieces = [...text.matchAll(/\n?^ {2,}(\S.*)\n?|`([^`]+)`|[^`\n]+|[`\n]/gm)];
  return pieces.map(({ 0: whole, 1: command, 2: code, index }) => {
    if (command) return <Command key={index} text={command} />;
    if (code) return <Code key={index} text={code} />;
    return glossed ? <Glossed key={index} text={whole} /> : whole;
  });
}
