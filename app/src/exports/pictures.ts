// The pictures on screen, and the tables behind them.
import { type Table, tablesBehind } from "../charts/TableBehind";

export interface Shown {
  name: string;
  element: Element;
}

export function picturesOnScreen(): Shown[] {
  const parts = [...document.querySelectorAll(".pane, .dock, .trace-panel")].filter(
    (part) => getComputedStyle(part).display !== "none",
  );
  const panes = document.querySelector(".panes:has(> :nth-child(2))");
  return [
    ...(panes ? [{ name: "All panes", element: panes }] : []),
    ...parts.map((element) => ({ name: element.getAttribute("aria-label") ?? "", element })),
  ];
}

/** What a screen reader would say, with a space wherever the layout sets two parts apart. */
function wordsOf(node: Node): string {
  if (node instanceof HTMLInputElement) return node.value;
  if (!(node instanceof Element)) return node.textContent ?? "";
  const { display, marginLeft, marginRight } = getComputedStyle(node);
  if (display === "none" || node.matches("[aria-hidden=true], button.link:not(.pane-view *)")) return "";
  if (node.matches("[role=switch]")) return node.ariaChecked === "true" ? "on" : "off";
  const label = node.matches("th, td, [role=img]") ? node.ariaLabel : null;
  if (label && node.matches("[role=img]:has(+ [role=img])")) return ` ${label}; `;
  const words = label ?? [...node.childNodes].map(wordsOf).join("");
  const runsOn = display === "inline" && marginLeft === "0px" && marginRight === "0px" && !node.matches("br");
  return runsOn ? words : ` ${words} `;
}

const tidied = (words: string) => words.replace(/\s+/g, " ").replaceAll(" ,", ",").trim();

/** Some pictures are tables already, or have one for screen readers. */
function read(table: HTMLTableElement): Table {
  const shownCells = (row: HTMLTableRowElement) =>
    [...row.cells].filter((cell) => getComputedStyle(cell).display !== "none");
  // A cell that spans columns must not shift those after it.
  const rows = [...table.rows].map((row) =>
    shownCells(row).flatMap((cell) => [tidied(wordsOf(cell)), ...Array<string>(cell.colSpan - 1).fill("")]),
  );
  const title = table.closest("[aria-label]")?.ariaLabel ?? "As on screen";
  return { title, head: (table.tHead && rows.shift()) ?? [], rows };
}

export const hasTables = ({ element }: Shown) =>
  !element.matches(".panes") && element.querySelector("[data-table], table") !== null;

export const tablesOf = ({ element }: Shown): Table[] =>
  [...element.querySelectorAll("[data-table], table")].flatMap((found) =>
    found instanceof HTMLTableElement ? read(found) : tablesBehind(found),
  );
