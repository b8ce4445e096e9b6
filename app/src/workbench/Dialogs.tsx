import { type ReactNode, useState } from "react";
import { valueAt } from "../state/document";
import { saveScenario } from "../state/files";
import { type Form, formOnScreen } from "../state/forms";
import { linkState } from "../state/history";
import {
  asBarePage,
  ENGINE_VERSION,
  encodeFormLink,
  encodeLink,
  encodePageLink,
  fitsInLink,
} from "../state/link";
import { isDesktop } from "../state/liveStart";
import { useScenarioOnScreen } from "../state/onScreen";
import { classHash } from "../state/places";
import { useSession } from "../state/session";
import { closeDialog, useView } from "../state/view";
import { Button } from "../ui/Button";
import { copyText } from "../ui/Command";
import { Dialog } from "../ui/Dialog";
import { SHORTCUTS } from "./shortcuts";

export function ShortcutsDialog() {
  return (
    <Dialog title="Keyboard shortcuts" onClose={closeDialog}>
      <dl className="shortcuts">
        {SHORTCUTS.map(({ shown, does }) => (
          <div key={does} className="spread">
            <dt>{does}</dt>
            <dd>
              {shown.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
      <p className="muted small">
        A presenter’s clicker steps with its two arrows and pauses with its blank-screen key.
      </p>
    </Dialog>
  );
}

function Copyable({ label, text, button }: { label: string; text: string; button: string }) {
  const [said, setSaid] = useState(button);
  return (
    <div className="share">
      <input
        className="field"
        aria-label={label}
        readOnly
        value={text}
        onFocus={(event) => event.target.select()}
      />
      <Button
        look={label === "Link" ? "primary" : undefined}
        onClick={() => copyText(text).then((copied) => setSaid(copied ? "Copied" : "Select it and copy"))}
      >
        {said}
      </Button>
    </div>
  );
}

/** The desktop app's own address leads nowhere for others. */
function linkTo(hash: string): string {
  const versioned = `${hash}&engine=${ENGINE_VERSION}`;
  return isDesktop ? versioned : new URL(versioned, location.href).href;
}

function Embedding({ link }: { link: string }) {
  const embedded = Object.assign(new URL(link), { search: "embed" }).href.replaceAll("&", "&amp;");
  return (
    <>
      <p className="muted">For a course page, without the menus:</p>
      <Copyable
        label="Embedding"
        text={`<iframe src="${embedded}" title="numalab" width="100%" height="640"></iframe>`}
        button="Copy HTML"
      />
    </>
  );
}

function Links({ hash, about, children }: { hash: string; about: string; children?: ReactNode }) {
  const [link] = useState(() => linkTo(hash));
  return (
    <>
      <p>{about}</p>
      <Copyable label="Link" text={link} button="Copy link" />
      {children}
      {isDesktop ? (
        <p className="muted">Paste it into any numalab, or put it after the address of your numalab site.</p>
      ) : (
        <Embedding link={link} />
      )}
    </>
  );
}

const ABOUT_CLASS: Record<string, string> = {
  lessons: "The link opens the list of lessons.",
  homework: "The link opens this homework. It holds none of your answers.",
};

function ClassShare({ hash, text }: { hash: string; text: string | undefined }) {
  const about = ABOUT_CLASS[useView((view) => view.page)] ?? "The link opens this lesson at this step.";
  const [scene] = useState(() => text && fitsInLink(text) && linkTo(encodeLink(linkState(text, true))));
  return (
    <Links hash={hash} about={about}>
      {scene && <p className="muted">The scene alone, as it is now:</p>}
      {scene && <Copyable label="The scene alone" text={scene} button="Copy scene" />}
    </Links>
  );
}

const ABOUT_FORM = {
  diagnose: "The link holds all that you pasted, with any names of hosts, users and programs in it.",
  plan: "The link holds the host and the workload.",
};

function FormShare({ form }: { form: Form }) {
  if (fitsInLink(form.text)) return <Links hash={encodeFormLink(form)} about={ABOUT_FORM[form.page]} />;
  return <p>This text is too long for a link, which holds 64 KiB. Send the text itself instead.</p>;
}

const ABOUT_PAGE = {
  claims: "The link opens the published figures.",
  live: "The link opens the Live page. It holds no data of this host, and no token to reach it.",
  trial: "The link opens the page for trial results, and holds none of them. Send the trial’s file too.",
};

/** Null where the page has nothing to share. */
function useSharing(): ReactNode {
  const { picture, samples } = useSession();
  const scenario = useScenarioOnScreen();
  const [form, hash] = [formOnScreen(), classHash()];
  const page = asBarePage(useView((view) => view.page));
  if (page) return <Links key={page} hash={encodePageLink(page)} about={ABOUT_PAGE[page]} />;
  if (form) return <FormShare form={form} />;
  if (hash) return <ClassShare hash={hash} text={scenario?.text} />;
  if (!scenario) return null;
  const { text, trace } = scenario;
  const graph = picture && valueAt(picture.scenario.document, "graph.name");
  return (
    <>
      {fitsInLink(text) ? (
        <Links
          hash={encodeLink(linkState(text, true))}
          about="The link holds the scenario, this moment and this view."
        />
      ) : (
        <>
          <p>
            This scenario is too long for a link, which holds 64 KiB. Save it as a file and send that instead.
          </p>
          <Button look="primary" onClick={saveScenario}>
            Save the scenario
          </Button>
        </>
      )}
      {trace && !samples.some(({ file }) => file === trace.name) && (
        <p className="muted">It names {trace.name} but does not hold it: send the recording too.</p>
      )}
      {typeof graph === "string" && (
        <p className="muted">It names {graph} but does not hold it: send the graph too.</p>
      )}
    </>
  );
}

export function ShareDialog() {
  const sharing = useSharing();
  return (
    sharing && (
      <Dialog title="Share" onClose={closeDialog}>
        {sharing}
      </Dialog>
    )
  );
}
