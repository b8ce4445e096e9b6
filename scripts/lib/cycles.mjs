// Cargo forbids cycles between crates. This finds those between the top-level modules of one crate.

/** The names that follow `prefix::`, alone or at the top level of braces. */
function namesAfter(prefix, code) {
  const paths = code.matchAll(new RegExp(`\\b${prefix}::(?:(\\w+)|\\{([^;]*)\\};)`, "g"));
  return [...paths].flatMap(([, name, list]) => name ?? list.replace(/::(\{[^}]*\}|\w+)/g, "").match(/\w+/g));
}

/** `files` are pairs of a path under the crate's `src` and its text. */
export function moduleCycles(files) {
  const moduleOf = (file) => file.split(/[/.]/)[0];
  const [, rootSource = ""] = files.find(([file]) => file === "lib.rs") ?? [];
  const exported = [...rootSource.matchAll(/^pub use (\w+)::([^;]*);/gm)];
  const ownerOf = (name) => exported.find(([, , items]) => items.split(/\W+/).includes(name))?.[1] ?? name;
  const uses = new Map(files.map(([file]) => [moduleOf(file), new Set()]));
  for (const [file, source] of files) {
    const code = source.split("#[cfg(test)]")[0].replace(/\/\/.*/g, "");
    const isTopLevel = /^\w+(\/mod)?\.rs$/.test(file);
    for (const name of namesAfter(isTopLevel ? "(?:crate|super)" : "crate", code))
      uses.get(moduleOf(file)).add(uses.has(name) ? name : ownerOf(name));
  }
  const [cycles, finished] = [[], new Set()];
  const visit = (name, trail) => {
    if (trail.includes(name)) cycles.push([...trail.slice(trail.indexOf(name)), name].join(" uses "));
    else if (uses.has(name) && !finished.has(name)) {
      for (const next of uses.get(name)) if (next !== name) visit(next, [...trail, name]);
      finished.add(name);
    }
  };
  for (const name of uses.keys()) visit(name, []);
  return cycles;
}
