import { useState } from "react";
import { engine } from "../../state/engine";
import { type Recording, useExplorer } from "../../state/explorer";
import { saveText, whileReading } from "../../state/files";
import { report } from "../../state/session";
import { useView } from "../../state/view";
import { Dialog } from "../../ui/Dialog";

const close = () => useView.setState({ dialog: null });

export function ReportDialog({ recording: { text, trace } }: { recording: Recording }) {
  const [anonymous, setAnonymous] = useState(false);
  const later = useExplorer(({ later }) => (later?.name ? later : null));
  const save = () => {
    close();
    const request = {
      kind: "report",
      text,
      after: later?.text ?? null,
      policy: later?.policy ?? null,
      anonymous,
    } as const;
    whileReading("Writing the report", (options) => engine.request(request, options))
      .then(({ html }) =>
        saveText(anonymous ? "numalab report" : `${trace.name} report`, "html", "text/html", html),
      )
      .catch(report("The report could not be written"));
  };
  return (
    <Dialog title="Export a report" onClose={close}>
      <p>
        The report is one HTML file without scripts. It covers the whole trace: the advice, the findings, the
        tables and the commands
        {later && `, and the comparison with ${later.name}`}.
      </p>
      <label>
        <input type="checkbox" checked={anonymous} onChange={(event) => setAnonymous(event.target.checked)} />{" "}
        Leave out names and addresses
      </label>
      <button type="button" className="button primary" onClick={save}>
        Save the report
      </button>
    </Dialog>
  );
}
