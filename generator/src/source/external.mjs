// Loads a grammar in Node or a runtime like it. external.rs appends a call to `main`.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { isAbsolute } from 'node:path';
import process from 'node:process';
import { fileURLToPath, pathToFileURL } from 'node:url';

async function main(installDsl, entry, reportPath) {
  const texts = new Map();
  const textOf = path => texts.get(path) ?? texts.set(path, readFileSync(path, 'utf8')).get(path);

  // A function does not know where it is written, so look for its text on a line with its name.
  function placeOf(callback, name) {
    const source = String(callback);
    const others = Object.keys(createRequire(entry).cache).filter(path => /\.c?js$/.test(path));
    for (const path of [entry, ...others]) {
      const text = textOf(path);
      for (let at = text.indexOf(source); at >= 0; at = text.indexOf(source, at + 1)) {
        const lines = text.slice(0, at).split('\n');
        if (source.startsWith(name) || lines.at(-1).split(/\W+/).includes(name)) {
          return { path, position: [lines.length, lines.at(-1).length + 1] };
        }
      }
    }
    return undefined;
  }

  function classify(error) {
    const isAbsent = /^(ERR_)?MODULE_NOT_FOUND$/.test(error?.code);
    return isAbsent ? { kind: 'moduleAbsent', name: /'(.*?)'/.exec(error.message)?.[1] } : undefined;
  }

  const placeAt = (path, ...position) =>
    isAbsolute(path) && path !== fileURLToPath(import.meta.url) && { path, position };
  const report = installDsl({ classify, placeAt, placeOf });

  // Node puts the place of a syntax error at the head of the stack, where no frame shows it.
  function withFrame(error) {
    const head = error instanceof SyntaxError && /^(.+:\d+)\n.*\n(\s*)\^/.exec(error.stack);
    if (head) error.stack = `    at ${head[1]}:${head[2].length + 1}`;
    throw error;
  }

  writeFileSync(reportPath, await report(() => import(pathToFileURL(entry).href).catch(withFrame)));
  // Timers that the grammar left running are no reason to wait.
  process.exit(0);
}
