// What surrounds a study: its progress or its problem, and its method.
import type { ReactNode } from "react";
import type { StudyKind } from "../../engine/generated";
import { type StudyOf, useStudy } from "../../state/studies";
import { capitalised } from "../../ui/format";
import { Popover } from "../../ui/Popover";
import { Glossed } from "../../ui/Term";
import type { Size } from "../../ui/useSize";
import { Basis } from "../Basis";
import type { PaneViewProps } from "../lab";
import { Body, Sheet, Unavailable } from "./Sheet";

interface Props<K extends StudyKind> extends PaneViewProps {
  kind: K;
  title: string;
  /** `all` has the studies of all panes, for a common scale. */
  children: (study: StudyOf<K>, room: Size, all: StudyOf<K>[]) => ReactNode;
}

export function StudySheet<K extends StudyKind>({ picture, lane, size, kind, title, children }: Props<K>) {
  const { study, all, busy, progress, problem, retry } = useStudy(kind, picture, lane);
  if (problem !== undefined)
    return <Unavailable remedy={{ label: "Try again", act: retry }}>{capitalised(problem)}</Unavailable>;
  const bar = <progress aria-label={`Working out: ${title}`} value={progress} />;
  const roomy = size.width * size.height > 130_000;
  const method = study && "method" in study && (
    <>
      <Glossed text={study.method} /> All of it is <Basis basis="modelled" />.
    </>
  );
  return (
    <Sheet>
      <div className="caption spread">
        <strong className="clipped">{title}</strong>
        {busy && study && bar}
        {!busy && !roomy && (
          <Popover label="Method" face="Method" className="link">
            {() => <p>{method}</p>}
          </Popover>
        )}
      </div>
      <Body>
        {(room) =>
          study ? (
            <div className="study" aria-busy={busy}>
              {children(study, room, all)}
            </div>
          ) : (
            <Unavailable>Running the model many times… {bar}</Unavailable>
          )
        }
      </Body>
      {roomy && <p className="muted small">{method}</p>}
    </Sheet>
  );
}
