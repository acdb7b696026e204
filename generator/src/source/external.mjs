// Loads a grammar in Node or a runtime like it. external.rs appends a call to `main`.
import fs from 'node:fs';
import { createRequire, syncBuiltinESMExports } from 'node:module';
import { isAbsolute, resolve } from 'node:path';
import process from 'node:process';
import { fileURLToPath, pathToFileURL } from 'node:url';

// How far before a function its name may stand.
const NAME_REACH = 80;

const { readFileSync, writeFileSync } = fs;

// Notes the files and variables that the grammar reads, so that they can be watched. The result is
// a function that lists them.
function traceReads() {
  const [files, variables] = [new Set(), new Set()];
  const note = path => {
    if (path instanceof URL && path.protocol === 'file:') files.add(fileURLToPath(path));
    else if (typeof path === 'string') files.add(resolve(path));
  };
  const readers = ['readFile', 'readFileSync', 'readdir', 'readdirSync', 'createReadStream'];
  for (const api of [fs, fs.promises]) {
    for (const [name, read] of readers.filter(name => name in api).map(name => [name, api[name]])) {
      api[name] = (path, ...rest) => (note(path), read(path, ...rest));
    }
  }
  syncBuiltinESMExports();
  const noting = access => (env, name) => (typeof name === 'string' && variables.add(name), access(env, name));
  process.env = new Proxy(process.env, {
    get: noting(Reflect.get),
    has: noting(Reflect.has),
    set: (env, name, value) => Reflect.set(env, name, value),
  });

  return async () => {
    // Only the debugger knows of every ES module.
    if (process.features.inspector) {
      const session = new (await import('node:inspector')).Session();
      session.connect();
      session.on('Debugger.scriptParsed', ({ params: { url } }) => {
        if (url.startsWith('file:') && url !== import.meta.url) note(new URL(url));
      });
      session.post('Debugger.enable');
      session.disconnect();
    }
    return { files: [...files], variables: [...variables] };
  };
}

async function main(installDsl, nesting, entry, reportPath, readsPath) {
  const listReads = process.versions.bun || process.versions.deno ? () => ({}) : traceReads();

  // Each file's text, where its lines start, and where the last function was found in it.
  const files = new Map();

  function fileAt(path) {
    if (!files.has(path)) {
      const text = readFileSync(path, 'utf8');
      files.set(path, { text, starts: Array.from(text.matchAll(/(?<=^|\n)/g), match => match.index), last: 0 });
    }
    return files.get(path);
  }

  function positionIn({ starts }, offset) {
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      [low, high] = starts[middle] <= offset ? [middle, high] : [low, middle];
    }
    return [low + 1, offset - starts[low] + 1];
  }

  // A function does not know where it is written, so look for its text on a line with its name.
  // Rules mostly come in the order of the file, so the search goes on from the last one.
  function placeOf(callback, name) {
    const source = String(callback);
    const others = Object.keys(createRequire(entry).cache).filter(path => /\.c?js$/.test(path));
    for (const path of [entry, ...others]) {
      const file = fileAt(path);
      for (const from of [file.last, 0]) {
        for (let at = file.text.indexOf(source, from); at >= 0; at = file.text.indexOf(source, at + 1)) {
          const position = positionIn(file, at);
          const before = file.text.slice(at - Math.min(position[1] - 1, name.length + NAME_REACH), at);
          if (source.startsWith(name) || before.split(/\W+/).includes(name)) {
            file.last = at;
            return { path, position };
          }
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
  const report = installDsl({ classify, nesting, placeAt, placeOf });

  // Node puts the place of a syntax error at the head of the stack, where no frame shows it.
  function withFrame(error) {
    const head = error instanceof SyntaxError && /^(.+:\d+)\n.*\n(\s*)\^/.exec(error.stack);
    if (head) error.stack = `    at ${head[1]}:${head[2].length + 1}`;
    throw error;
  }

  writeFileSync(reportPath, await report(() => import(pathToFileURL(entry).href).catch(withFrame)));
  writeFileSync(readsPath, JSON.stringify(await listReads()));
  // Timers that the grammar left running are no reason to wait.
  process.exit(0);
}
