// The layer rules of docs/architecture.md, checked on the source text.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { moduleCycles } from "./cycles.mjs";
import { root, Stop } from "./run.mjs";

/** The folders of app/src. Each may import from those before it; the files beside them, from all. */
const APP_LAYERS =
  "engine desktop state theme ui charts editor exports stage workbench claims classroom traces trial plan diagnose live labs".split(
    " ",
  );
/** Live and Diagnose build on the explorer's styles, so they are not among them. */
const PAGES = ["claims", "classroom", "traces", "trial", "plan"];
/** The crates that may use files, clocks and threads. */
const HOSTED = ["host", "cli", "bindgen", "typescript"];
const HOST_FACILITIES = /\bstd::(?:\{[^}]*\b)?(fs|env|process|thread|time|net::(?:Tcp|Udp)\w+)\b/g;

const labOf = ([folder, lab, ...rest]) => (folder === "labs" && rest.length > 0 ? lab : undefined);

/** Of a file under app/src. Types, and pages that load on demand, may come from a later layer. */
export function appBreaches(file, source) {
  const from = file.split("/");
  const imports = source.matchAll(
    /(?:\b(?:import|export)( type\b)?[^;"]*?from |\bimport |\bimport(\())"(\.[^"]*)"/g,
  );
  return [...imports].flatMap(([, isType, isLazy, target]) => {
    const to = path.posix.join(path.posix.dirname(file), target).split("/");
    const [own, other] = [from, to].map(([folder]) => APP_LAYERS.indexOf(folder));
    if (from.length === 1) return [];
    if (own < 0) return `${from[0]} is in no layer`;
    if (labOf(from) && to[0] === "labs" && to[1] !== labOf(from)) return `a lab reaches into ${to.join("/")}`;
    const isExcused = (isType || isLazy) && to[0] !== "labs";
    return other > own && !isExcused ? `${from[0]} imports ${to.join("/")}, of a later layer` : [];
  });
}

/** Of a file in a crate that must give the same bits natively and in WebAssembly. */
export function hostBreaches(source) {
  const uses = source.replace(/\/\/.*/g, "").matchAll(HOST_FACILITIES);
  return [...uses].map(([, name]) => `it uses std::${name}`);
}

/** Stylesheets are global, so a rule for a bare class in one lab or page must not meet that class in another. */
export function styleBreaches(sheets) {
  const owners = sheets
    .map(([file, source]) => ({
      file,
      source,
      owner: labOf(file.split("/")) ?? PAGES.find((page) => file.startsWith(page)),
    }))
    .filter(({ owner }) => owner);
  return owners.flatMap(({ file, source, owner }) =>
    [...source.matchAll(/^\s*\.([\w-]+)(?:,| \{)$/gm)].flatMap(([, name]) =>
      owners
        .filter((other) => other.owner !== owner && new RegExp(`\\.${name}(?![\\w-])`).test(other.source))
        .map((other) => `${file}: its rule for .${name} also reaches ${other.file}`),
    ),
  );
}

function sources(folder, pattern) {
  return readdirSync(path.join(root, folder), { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => [name.replaceAll(path.sep, "/"), readFileSync(path.join(root, folder, name), "utf8")]);
}

const breachesIn = (folder, pattern, check) =>
  sources(folder, pattern).flatMap(([name, source]) =>
    check(name, source).map((text) => `${folder}/${name}: ${text}`),
  );

export function checkLayers() {
  const crates = ["engine", "engine/labs"]
    .flatMap((folder) => readdirSync(path.join(root, folder)).map((name) => `${folder}/${name}/src`))
    .filter((folder) => existsSync(path.join(root, folder)));
  const pure = crates.filter((folder) => !HOSTED.includes(folder.split("/")[1]));
  const breaches = [
    ...breachesIn("app/src", /\.tsx?$/, appBreaches),
    ...styleBreaches(sources("app/src", /\.css$/)),
    ...pure.flatMap((folder) => breachesIn(folder, /\.rs$/, (_, source) => hostBreaches(source))),
    ...crates.flatMap((folder) => moduleCycles(sources(folder, /\.rs$/)).map((text) => `${folder}: ${text}`)),
  ];
  if (breaches.length > 0)
    throw new Stop(`${breaches.join("\n")}\n\nSee the invariants in docs/architecture.md.`);
}
