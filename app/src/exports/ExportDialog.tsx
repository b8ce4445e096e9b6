// Every picture on screen as a table, an SVG or a PNG, and the results as CSV or JSON.
import { useEffect, useState } from "react";
import type { Cell, Table } from "../charts/TableBehind";
import { clock } from "../state/clock";
import { saveBlob, saveText } from "../state/files";
import { report, useSession } from "../state/session";
import { closeDialog, useView } from "../state/view";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { count, known, number } from "../ui/format";
import { csvOf } from "./csv";
import { hasTables, picturesOnScreen, type Shown, tablesOf } from "./pictures";
import { pngOf, svgOf } from "./svg";
import "./exports.css";

const MOST_ROWS = 500;

const written = (cell: Cell) =>
  typeof cell === "string"
    ? cell
    : known(cell) && Math.abs(cell) < 100
      ? String(Number(cell.toPrecision(4)))
      : number(cell);

function Numbers({ table }: { table: Table }) {
  const { title, head, rows } = table;
  return (
    <section>
      <div className="spread">
        <h3>{title}</h3>
        <Button
          aria-label={`${title}, as CSV`}
          onClick={() => saveText(title, "csv", "text/csv", csvOf(table))}
        >
          CSV
        </Button>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard */}
      <div className="table-scroll" tabIndex={0}>
        <table className="numbers" aria-label={title}>
          <thead>
            <tr>
              {[...head.entries()].map(([at, words]) => (
                <th key={at}>{words}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[...rows.slice(0, MOST_ROWS).entries()].map(([row, [first, ...cells]]) => (
              <tr key={row}>
                <th scope="row">{written(first)}</th>
                {[...cells.entries()].map(([at, cell]) => (
                  <td key={at}>{written(cell)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.length > MOST_ROWS && <p className="muted small">The CSV has all {count(rows.length)} rows.</p>}
    </section>
  );
}

function Row({ name, ways }: { name: string; ways: Record<string, (() => void) | false> }) {
  return (
    <li className="spread">
      <span className="clipped">{name}</span>
      <span className="chips">
        {Object.entries(ways).map(
          ([way, act]) =>
            act && (
              <Button key={way} aria-label={`${name}, as ${way}`} onClick={act}>
                {way}
              </Button>
            ),
        )}
      </span>
    </li>
  );
}

function Results() {
  const { picture, comparison } = useSession();
  const inLab = useView((view) => view.page === "lab");
  if (!inLab || !picture || comparison?.text !== picture.text) return null;
  const { scenario } = picture;
  const variants = comparison.result.rows.map(({ variant, ghost, label, failure, metrics }) => ({
    name: `${scenario.variants[variant]?.name}${ghost ? " (without this change)" : ""}`,
    label,
    basis: comparison.runs.get(variant)?.result.basis,
    failure,
    metrics,
  }));
  const keys = Object.keys(variants[0]?.metrics ?? {});
  const head = ["name", "label", "basis", "failure", ...keys];
  const rows = variants.map(({ metrics, ...about }) => [
    ...Object.values(about),
    ...keys.map((key) => metrics[key]),
  ]);
  const save = (extension: string, type: string, text: string) =>
    saveText(scenario.title || "results", extension, type, text);
  const ways = {
    CSV: () => save("csv", "text/csv", csvOf({ head, rows })),
    JSON: () => save("json", "application/json", `${JSON.stringify({ variants }, null, 2)}\n`),
  };
  return <Row name="Results of all variants" ways={ways} />;
}

export default function ExportDialog() {
  const [pictures] = useState(picturesOnScreen);
  const [opened, setOpened] = useState<{ name: string; basis: string; tables: Table[] }>();
  useEffect(clock.pause, []);
  const save = ({ name, element }: Shown, extension: string, draw: typeof svgOf) =>
    draw(element)
      .then((blob) => saveBlob(name, extension, blob))
      .catch(report("The picture could not be saved"));
  const open = (shown: Shown) => {
    const basis =
      (shown.element.querySelector(".basis") ?? document.querySelector(".pane .basis"))?.textContent ?? "";
    setOpened({ name: shown.name, basis, tables: tablesOf(shown) });
  };
  return (
    <Dialog title="Tables and export" onClose={closeDialog}>
      <ul className="exports">
        {pictures.map((shown) => (
          <Row
            key={shown.name}
            name={shown.name}
            ways={{
              Table: hasTables(shown) && (() => open(shown)),
              SVG: () => save(shown, "svg", svgOf),
              PNG: () => save(shown, "png", pngOf),
            }}
          />
        ))}
        <Results />
      </ul>
      {pictures.length === 0 && (
        <p className="muted">This page has no picture. Open a lab, a trace or a host first.</p>
      )}
      <p role="status" className="muted">
        {opened && [opened.name, opened.basis].filter(Boolean).join(" · ")}
      </p>
      {opened?.tables.map((table) => (
        <Numbers key={`${opened.name} ${table.title}`} table={table} />
      ))}
    </Dialog>
  );
}
