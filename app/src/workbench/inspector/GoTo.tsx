import type { Selection } from "../../state/selection";
import type { Lane, Picture } from "../../state/session";
import { select } from "../../state/view";
import { Button, LinkButton } from "../../ui/Button";

/** The keyboard's way to the things that a pointer reaches on stage. */
export function GoTo({ label, choices }: { label: string; choices: [string, Selection][] }) {
  if (choices.length === 0) return null;
  return (
    <details>
      <summary>
        {label} ({choices.length})
      </summary>
      <div className="chips">
        {choices.map(([name, selection]) => (
          <Button key={JSON.stringify(selection)} onClick={() => select(selection)}>
            {name}
          </Button>
        ))}
      </div>
    </details>
  );
}

export function GoToLinks({ links, name }: { links: number[]; name: (link: number) => string }) {
  return <GoTo label="Links" choices={links.map((link) => [name(link), { kind: "link", link }])} />;
}

export const OtherDirection = ({ link }: { link: number }) => (
  <LinkButton onClick={() => select({ kind: "link", link })}>The other direction</LinkButton>
);

/** On a phone the inspector lies far below the pane where its change shows. */
export const revealPane = ({ lanes }: Picture, lane: Lane) =>
  document.querySelectorAll(".pane")[lanes.indexOf(lane)]?.scrollIntoView({ block: "nearest" });
