import { type Picture, useSession } from "../state/session";
import { Paragraph } from "../ui/Paragraph";
import { Glossed } from "../ui/Term";
import { useLab, usePaneView } from "./lab";
import { ViewChoice } from "./ViewChoice";

export function Headline({ picture }: { picture: Picture }) {
  const comparison = useSession((session) => session.comparison);
  const summary = useSession((session) => session.headline);
  const computing = useSession((session) => session.computing !== null);
  const views = useLab().views(picture);
  const { id } = usePaneView(picture);
  const { note, trace } = picture.scenario;
  return (
    <div className="headline">
      <div aria-live="polite" aria-busy={computing || comparison?.text !== picture.text}>
        <h1>
          <Glossed text={summary?.headline ?? picture.scenario.title} />
        </h1>{" "}
        <p data-scope={summary ? "Whole run" : undefined}>
          <Glossed text={summary?.reason ?? picture.scenario.question} />
        </p>
        {note && !trace && <Paragraph className="note" text={note} />}
      </div>
      <ViewChoice views={views} shown={id} />
    </div>
  );
}
