import { checkLayers } from "./lib/layers.mjs";
import { main, step, tool } from "./lib/run.mjs";
import { cargo, rustfmt } from "./lib/rust.mjs";
import { generateTypes, installPackages } from "./lib/setup.mjs";

await main(async () => {
  await step("Layers", checkLayers);
  await step("rustfmt", () => rustfmt(["--check"]));
  await step("clippy", () =>
    cargo(["clippy", "--locked", "--workspace", "--all-targets", "--", "-D", "warnings"]),
  );
  await installPackages();
  await generateTypes();
  await step("Biome", () => tool("@biomejs/biome/bin/biome", ["check", "--error-on-warnings"]));
  await step("tsc", () => tool("typescript/bin/tsc", []));
});
