// The bench while a prediction is awaited: the first pane stands still, and nothing shows a result.
import type { Picture } from "../state/session";
import { Pane } from "./Pane";

export function HiddenResults({ picture }: { picture: Picture }) {
  const [first, ...others] = picture.lanes;
  return (
    <div className="workbench">
      <main className="bench veiled">
        <div className="headline">
          {/* A scenario’s title may name its outcome. */}
          <h1>What will happen?</h1>
        </div>
        <div className="panes" data-count={picture.lanes.length} inert>
          {first && <Pane picture={picture} lane={first} />}
          {others.map(({ index, variant }) => (
            <section key={index} className="pane covered">
              <strong>{variant.label}</strong>
              <span>?</span>
            </section>
          ))}
        </div>
        <p className="veil-note">Predict first. The result is hidden until you choose.</p>
      </main>
    </div>
  );
}
