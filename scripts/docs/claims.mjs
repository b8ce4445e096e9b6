// docs/claims.md, from the engine's own judgement of each scenario's claims.

import path from "node:path";
import { nativeEngine } from "../lib/engines.mjs";
import { root } from "../lib/run.mjs";

export const CLAIMS_PAGE = path.join(root, "docs/claims.md");

const row = (...cells) => `| ${cells.join(" | ")} |`;
const held = (claims) => `${claims.filter(({ holds }) => holds).length} of ${claims.length}`;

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

export async function claimsPage(binary) {
  const [engine, labs] = [nativeEngine({ binary }), []];
  try {
    for (const { name, scenarios } of (await engine.request({ kind: "catalog" })).reply.catalog.labs) {
      const claims = [];
      for (const { text } of scenarios.filter(({ text }) => /^(\[\[claims|claims =)/m.test(text)))
        claims.push(...(await engine.request({ kind: "claims", text })).reply.claims);
      labs.push({ name, claims });
    }
  } finally {
    engine.close();
  }
  const inRole = (claims, wanted) => held(claims.filter(({ role }) => role === wanted));
  return [
    "# Published figures\n",
    "A claim is a figure or a finding from a lab's paper, with a tolerance. It is *fitted* if parameters were chosen with it in view, and otherwise *predicted*.",
    "`numalab reproduce` and the app's **Published figures** show each one. `npm run docs claims` writes this page, with every miss and its cause.\n",
    row("Lab", "Hold", "Of the fitted", "Of the predicted"),
    "|---|---:|---:|---:|",
    ...labs.map(({ name, claims }) =>
      row(name, held(claims), inRole(claims, "fitted"), inRole(claims, "predicted")),
    ),
    "",
    ...labs.flatMap(misses),
  ].join("\n");
}
