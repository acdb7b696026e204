// web-tree-sitter has an older core than the reference, and that recovers differently from some errors. Where a
// tree is not its tree, the reference decides. `check` gives the folder of its source.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { publishedWasm } from "./grammars.js";

export function referenceTree(name, text) {
  const program = path.join(process.env.TREEWRIGHT_WEB_WORK, "built", `reference-${name}`);
  if (!fs.existsSync(program)) {
    const [core, owner] = [process.env.TREE_SITTER_CRATE, path.dirname(publishedWasm(name))];
    const grammar = [`${owner}/${name}/src`, `${owner}/src`].find(fs.existsSync);
    const sources = [
      `${import.meta.dirname}/reference.c`,
      `${core}/src/lib.c`,
      `${grammar}/parser.c`,
      `${grammar}/scanner.c`,
    ];
    const headers = [`${core}/include`, grammar, `${core}/src`].map((folder) => `-I${folder}`);
    execFileSync("cc", [
      "-w",
      `-DLANGUAGE=tree_sitter_${name}`,
      ...headers,
      ...sources.filter(fs.existsSync),
      "-o",
      program,
    ]);
  }
  return execFileSync(program, { input: Buffer.from(text, "utf16le"), encoding: "utf8", maxBuffer: Infinity });
}
