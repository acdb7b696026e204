// Compares this package with web-tree-sitter, as docs/performance.md says: node run.js [FIGURE...] [--only LANGUAGE] [--runs N]

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";

import { MODULES, PUBLISHED } from "../test/grammars.js";
import { timeCalls } from "./calls.js";
import { FIGURES, open } from "./sides.js";

const options = { only: { type: "string" }, runs: { type: "string", default: "3" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const mean = (ratios) => Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);

/** Milliseconds in a fresh process, for a first pass over the samples and for the best of the next three. */
function measure(side, figure, name) {
  return JSON.parse(execFileSync(process.execPath, [path.join(import.meta.dirname, "sides.js"), side, figure, name]));
}

function compare(figure) {
  const sides = ["stock", "published", ...(figure === "parse" ? ["ours"] : [])];
  const best = (values.only ? [values.only] : PUBLISHED).map((name) => {
    const runs = Array.from({ length: Number(values.runs) }, () => sides.map((side) => measure(side, figure, name)));
    return { name, time: (side, pass) => Math.min(...runs.map((run) => run[side][pass])) };
  });
  for (let side = 1; side < sides.length; side++) {
    for (const [pass, label] of ["first pass", "later passes"].entries()) {
      const ratios = best.map(({ name, time }) => [name, time(0, pass) / time(side, pass)]).sort((a, b) => a[1] - b[1]);
      const each = ratios.map(([name, ratio]) => `${name} ${ratio.toFixed(1)}`).join(", ");
      console.log(
        `${figure}, ${sides[side]}, ${label}: ${mean(ratios.map((it) => it[1])).toFixed(1)} times stock (${each})`,
      );
    }
  }
}

async function calls() {
  const name = values.only ?? "python";
  const times = [...timeCalls([await open("stock", name), await open("published", name)])];
  const ratio = ([, [stock, ours]]) => stock / ours;
  for (const it of times.sort((a, b) => ratio(a) - ratio(b))) {
    console.log(
      `${ratio(it).toFixed(2).padStart(7)} ${it[1].map((time) => `${time.toFixed(0).padStart(9)} ns`).join("")}  ${it[0]}`,
    );
  }
  console.log(`calls in ${name}: ${mean(times.map(ratio)).toFixed(1)} times stock, over ${times.length} calls`);
}

function size() {
  const dist = path.join(import.meta.dirname, "../dist");
  for (const stem of [path.join(MODULES, "web-tree-sitter/web-tree-sitter"), `${dist}/treewright`, `${dist}/extras`]) {
    const [wasm, js] = ["wasm", "js"].map((kind) => gzipSync(fs.readFileSync(`${stem}.${kind}`), { level: 9 }).length);
    console.log(`${path.basename(stem)}, gzipped: ${wasm} bytes of Wasm + ${js} of JavaScript = ${wasm + js}`);
  }
}

for (const figure of positionals.length > 0 ? positionals : [...Object.keys(FIGURES), "calls", "size"]) {
  await ({ calls, size }[figure] ?? compare)(figure);
}
