// docs/explanation/claims.md and the chart of docs/explanation/hardware.md, from the engine's own judgement of each scenario's claims.

import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { nativeEngine } from "../lib/engines.mjs";
import { root } from "../lib/run.mjs";
import { agreementChart } from "./agreement.mjs";

const MEASURED = path.join(root, "scenarios/measured");

const row = (...cells) => `| ${cells.join(" | ")} |`;
const held = (claims) =>
  claims.length === 0 ? "–" : `${claims.filter(({ holds }) => holds).length} of ${claims.length}`;

function figure(value, unit) {
  if (value === null) return "unknown";
  return `${value.toLocaleString("en", { maximumSignificantDigits: 3 })}${/^[%×]?$/.test(unit) ? "" : " "}${unit}`;
}

/** Misses with one cause stand together, above it. */
function misses({ name, claims }) {
  const missed = claims.filter(({ holds }) => !holds);
  const tables = [...new Set(missed.map(({ explanation }) => explanation))].map((cause) => {
    const rows = missed
      .filter(({ explanation }) => explanation === cause)
      .map(({ text, published, model, unit }) =>
        row(text, published === null ? "in words" : figure(published, unit), figure(model, unit)),
      );
    return `${[row("Missed", "Published", "Model"), "|---|---:|---:|", ...rows].join("\n")}\n\n${cause}\n`;
  });
  return tables.length > 0 ? [`## ${name}\n`, ...tables] : [];
}

/** The texts, by their paths. */
export async function claimsFiles(binary) {
  const texts = readdirSync(MEASURED).map((name) => ({
    text: readFileSync(path.join(MEASURED, name), "utf8"),
  }));
  const [engine, labs] = [nativeEngine({ binary }), []];
  try {
    const { catalog } = (await engine.request({ kind: "catalog" })).reply;
    for (const { name, scenarios } of [{ name: "Real servers", scenarios: texts }, ...catalog.labs]) {
      const claims = [];
      for (const { text } of scenarios.filter(({ text }) => /^(\[\[claims|claims =)/m.test(text)))
        for (const claim of (await engine.request({ kind: "claims", text })).reply.claims) {
          // A measured run's own words do not name its machine.
          const title = scenarios === texts ? `${text.match(/^title = "(.*)"/m)[1]}: ` : "";
          claims.push({ ...claim, text: title + claim.text });
        }
      labs.push({ name, claims });
    }
  } finally {
    engine.close();
  }
  const tally = (name, claims) =>
    row(
      name,
      ...["fitted", "direction", "number"].map((wanted) =>
        held(claims.filter(({ kind }) => kind === wanted)),
      ),
    );
  const page = [
    "# Published figures\n",
    "A **claim** is a figure or a finding from a lab's paper or [a real server](hardware.md), with a tolerance. It is **fitted** if parameters were chosen with it in view.",
    "Otherwise it is predicted: a **direction** says which is larger or faster, and a **number** must come near the published one.",
    "`numalab reproduce` and the app's **Published figures** show each one. `npm run docs claims` writes this page, with every miss and its cause.\n",
    row("Claims that hold", "Fitted", "Predicted directions", "Predicted numbers"),
    "|---|---:|---:|---:|",
    ...labs.map(({ name, claims }) => tally(name, claims)),
    tally(
      "All",
      labs.flatMap(({ claims }) => claims),
    ),
    "",
    ...labs.flatMap(misses),
  ].join("\n");
  return {
    [path.join(root, "docs/explanation/claims.md")]: page,
    [path.join(root, "docs/images/hardware.svg")]: agreementChart(labs[0].claims),
  };
}
