// The placement lab: what it adds to the workbench.
import { Matrix, MatrixKey } from "../../charts/Matrix";
import { Stage } from "../../stage/Stage";
import { KeyItem, StageKey } from "../../stage/StageKey";
import { edit } from "../../state/actions";
import type { Picture } from "../../state/session";
import type { Lab } from "../../workbench/lab";
import { PageDetails } from "./PageDetails";
import { PageMap } from "./PageMap";
import { paintCardPages } from "./pages";
import "./placement.css";

function PageKey() {
  return (
    <>
      <KeyItem mark="">page used by that one node</KeyItem>
      <KeyItem mark="shared">page used by several</KeyItem>
      <KeyItem mark="unused">page not in use</KeyItem>
      <KeyItem mark="copy">copy of a page</KeyItem>
    </>
  );
}

function PageSize({ picture: { scenario } }: { picture: Picture }) {
  const perVariant = !scenario.trace && !scenario.page_size;
  return (
    <label>
      {" "}
      with
      <select
        className="select"
        aria-label="Page size"
        value={scenario.page_size ?? ""}
        disabled={perVariant}
        onChange={(event) => edit({ kind: "set", key: "page_size", value: event.target.value || null })}
      >
        {scenario.trace && <option value="">recorded pages</option>}
        {perVariant && <option value="">each variant’s page size</option>}
        <option value="4K">4 KiB pages</option>
        <option value="2M">2 MiB pages</option>
      </select>
    </label>
  );
}

export const placement: Lab = {
  name: "Placement",
  opening: "streamcluster",
  Options: PageSize,
  PageDetails,
  figures: ["latency_ns", "local_pct", "controller_imbalance_pct", "ipc", "page_imbalance_pct", "migrations"],
  views: [
    {
      id: "machine",
      label: "Machine",
      View: (props) => <Stage {...props} body={paintCardPages} />,
      Key: ({ picture }) => (
        <StageKey picture={picture}>
          <PageKey />
        </StageKey>
      ),
    },
    { id: "matrix", label: "Matrix", View: Matrix, Key: MatrixKey },
    {
      id: "pages",
      label: "Pages",
      View: PageMap,
      Key: () => (
        <>
          <p>Addresses rise to the right. Each row is a node, and a page lies in the row of its home.</p>
          <PageKey />
          <p>Each column is one page, picked from its stretch; “?” marks an unknown home.</p>
        </>
      ),
    },
  ],
};
