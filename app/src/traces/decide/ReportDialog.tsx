import { useState } from "react";
import { engine } from "../../state/engine";
import { type Recording, useExplorer } from "../../state/explorer";
import { saveText, whileReading } from "../../state/files";
import { report } from "../../state/session";
import { closeDialog } from "../../state/view";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";

export function ReportDialog({ recording: { text, trace } }: { recording: Recording }) {
  const [anonymous, setAnonymous] = useState(false);
  const later = useExplorer(({ later }) => (later?.name ? later : null));
  const save = () => {
    closeDialog();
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
    <Dialog title="Export a report" onClose={closeDialog}>
      <p>
        The report is one HTML file without scripts. It covers the whole trace: the advice, the findings, the
        tables and the commands
        {later && `, and the comparison with ${later.name}`}.
      </p>
      <label>
        <input type="checkbox" checked={anonymous} onChange={(event) => setAnonymous(event.target.checked)} />{" "}
        Leave out names and addresses
      </label>
      <Button look="primary" onClick={save}>
        Save the report
      </Button>
    </Dialog>
  );
}
