// Builds dist/: for each of the two entry points, a Wasm module, ESM, CommonJS and types.

import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

process.chdir(import.meta.dirname);
const TARGET = "wasm32-unknown-unknown";

function stop(message) {
  console.error(`Cannot build treewright: ${message}`);
  process.exit(1);
}

const rust = spawnSync("rustc", ["--print", "target-libdir", "--target", TARGET], { encoding: "utf8" });
if (rust.error) stop("it needs Rust 1.95 or later. Install that with rustup.");
if (!fs.existsSync(rust.stdout.trim())) stop(`Rust lacks its Wasm target. Run \`rustup target add ${TARGET}\`.`);
if (!fs.existsSync("node_modules/esbuild")) stop("its build tools are not installed. Run `npm ci`.");
const esbuild = await import("esbuild");

// A grammar's module shares our memory, table of functions and stack.
const links = ["--export-table", "--growable-table", "--export=__stack_pointer", "--compress-relocations"].map(
  (flag) => `-Clink-arg=${flag}`,
);
const folder = path.resolve(process.env.CARGO_TARGET_DIR ?? "wasm/target");
// Inlining less makes the module a tenth smaller, and quicker for an engine to optimise.
const inlining = ["inline-threshold=10", "inlinehint-threshold=45", "inlinecold-threshold=0"];
const flags = ["-Ctarget-feature=+simd128", ...inlining.map((flag) => `-Cllvm-args=-${flag}`)];
const env = { ...process.env, CARGO_TARGET_DIR: folder, RUSTFLAGS: flags.join(" ") };

fs.rmSync("dist", { recursive: true, force: true });
fs.mkdirSync("dist");
for (const [name, features] of Object.entries({ treewright: "", extras: "extras" })) {
  const cargo = [
    "rustc",
    "--quiet",
    "--locked",
    "--release",
    "--target",
    TARGET,
    "--features",
    features,
    "--",
    ...links,
  ];
  if (spawnSync("cargo", cargo, { cwd: "wasm", env, stdio: ["ignore", 2, 2] }).status !== 0) stop("Cargo has failed.");
  fs.copyFileSync(path.join(folder, TARGET, "release/treewright_web.wasm"), `dist/${name}.wasm`);

  const common = {
    entryPoints: [`src/${name}.ts`],
    bundle: true,
    target: "es2022",
    platform: "neutral",
    minify: true,
    keepNames: true,
    sourcemap: true,
  };
  await esbuild.build({ ...common, format: "esm", outfile: `dist/${name}.js` });
  const define = { "import.meta.url": "moduleUrl" };
  await esbuild.build({ ...common, format: "cjs", outfile: `dist/${name}.cjs`, define, inject: ["module-url.js"] });
}

const tsc = ["node_modules/typescript/bin/tsc", "--declaration", "--emitDeclarationOnly", "--outDir", "dist/esm"];
execFileSync(process.execPath, tsc, { stdio: ["ignore", 2, 2] });
fs.cpSync("dist/esm", "dist/cjs", { recursive: true });
fs.writeFileSync("dist/cjs/package.json", '{ "type": "commonjs" }\n');
