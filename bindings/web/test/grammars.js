// The published `.wasm` of grammars, from their npm packages. `check` installs those into the test cache.

import fs from "node:fs";
import path from "node:path";

export const REPOSITORY = path.resolve(import.meta.dirname, "../../..");
export const MODULES = path.join(process.env.TREEWRIGHT_WEB_WORK ?? ".", "packages/node_modules");
/** The folder that `compare fetch` fills. */
export const DATA = process.env.TREEWRIGHT_DATA;

export const PUBLISHED =
  "bash c c_sharp cpp css go html java javascript json php python ruby rust tsx typescript".split(" ");

export function publishedWasm(name) {
  const owner = name === "tsx" ? "typescript" : name.replace("_", "-");
  return path.join(MODULES, `tree-sitter-${owner}`, `tree-sitter-${name}.wasm`);
}

/** What `treewright build --wasm` has made of a pinned grammar. `check` builds these. */
export function ourWasm(name) {
  return path.join(process.env.TREEWRIGHT_WEB_WORK, "built", `${name}.wasm`);
}

export function querySource(name, kind = "highlights") {
  return fs.readFileSync(path.join(DATA, "grammars", name, "queries", `${kind}.scm`), "utf8");
}

export function samples(name) {
  const entries = fs.readdirSync(path.join(DATA, "samples", name), { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => path.join(entry.parentPath, entry.name));
  return files.sort().map((file) => fs.readFileSync(file, "utf8"));
}

/** The package `web-tree-sitter`. */
export function importStock() {
  return import(path.resolve(MODULES, "web-tree-sitter/web-tree-sitter.js"));
}
