// The small part of Node that grammars use, built on the primitives from embedded.rs: CommonJS,
// its meeting with ES modules, `console` and `process.env`. Resolves to the DSL's report.
(async function main(host, installDsl, hooksName, entry) {
  'use strict';

  // Errors that the report classes apart, so that the caller can find another way.
  const lacking = new WeakMap();

  function lack(kind, name, code) {
    const error = Object.assign(new Error(`Cannot find module '${name}'`), { code });
    lacking.set(error, { kind, name });
    return error;
  }

  const NODE_GLOBAL =
    /^(Buffer|URL|URLSearchParams|TextEncoder|TextDecoder|Intl|structuredClone|fetch|crypto|setTimeout|setImmediate) is not defined$/;

  function classify(error) {
    // There may be no room left for a report, so embedded.rs deals with this.
    if (error === null || (error instanceof InternalError && error.message === 'out of memory')) throw error;
    const name = error instanceof ReferenceError && NODE_GLOBAL.exec(error.message)?.[1];
    return name ? { kind: 'needsNode', name } : lacking.get(error);
  }

  // Modules

  const modules = new Map();
  // The first line of each of these files was compiled behind the wrapper.
  const wrapped = new Set();
  const WRAPPER = '(function (exports, require, module, __filename, __dirname) {';
  const MODULE_SYNTAX = /(^|[;}])\s*(import\s*[\w{*"']|export\b)|\bimport\.meta\b|\bawait\b/m;

  function resolve(from, specifier, isImport) {
    const found = JSON.parse(host.resolve(from, specifier, isImport));
    if (found.file !== undefined) return found.file;
    if (found.failed !== undefined) throw new Error(`cannot load '${specifier}': ${found.failed}`);
    const kind = found.absent ? 'moduleAbsent' : 'needsNode';
    const error = lack(kind, specifier, isImport ? 'ERR_MODULE_NOT_FOUND' : 'MODULE_NOT_FOUND');
    error.importer = from;
    throw error;
  }

  // The engine takes no NUL. In a string, a regex or a comment, the escape means the same.
  const readScript = path => host.read(path).replace(/^#!/, '//').replaceAll('\0', '\\x00');

  // A function that runs a JSON or CommonJS file, or nothing for an ES module.
  function compile(path) {
    if (path.endsWith('.mjs')) return undefined;
    if (path.endsWith('.json')) {
      const text = host.read(path);
      return (_exports, _require, module) => {
        try {
          module.exports = JSON.parse(text);
        } catch (error) {
          throw new SyntaxError(`${path}: ${error.message}`);
        }
      };
    }
    const text = readScript(path);
    try {
      wrapped.add(path);
      return host.compile(path, `${WRAPPER}${text}\n})`);
    } catch (error) {
      if (error instanceof SyntaxError && !path.endsWith('.cjs') && MODULE_SYNTAX.test(text)) {
        wrapped.delete(path);
        return undefined;
      }
      throw error;
    }
  }

  // The record of a JSON or CommonJS file, which is run on first use.
  function commonModule(path) {
    if (modules.has(path)) return modules.get(path);
    const body = compile(path);
    const module = body && { id: path, filename: path, exports: {}, require: requireFrom(path) };
    modules.set(path, module);
    try {
      body?.call(module.exports, module.exports, module.require, module, path, host.dirname(path));
    } catch (error) {
      modules.delete(path);
      throw error;
    }
    return module;
  }

  function load(path) {
    const module = commonModule(path);
    return module ? module.exports : host.importNow(path);
  }

  function requireFrom(from) {
    const require = specifier => load(require.resolve(specifier));
    require.resolve = specifier => resolve(from, specifier, false);
    return require;
  }

  const hooks = {
    load,
    resolveImport(from, specifier) {
      if (modules.has(specifier)) return specifier;
      const isUrl = specifier.startsWith('file://');
      return resolve(from, isUrl ? decodeURIComponent(specifier.slice(7)) : specifier, true);
    },
    moduleText(path) {
      const module = commonModule(path);
      if (!module) return readScript(path);
      const names = Object.keys(Object(module.exports)).filter(name => name !== 'default');
      const named = names.map(name => JSON.stringify(name)).map(
        (name, index) => `const $${index} = all[${name}]; export { $${index} as ${name} };`);
      const all = `globalThis[${JSON.stringify(hooksName)}].load(${JSON.stringify(path)})`;
      return [`const all = ${all}; export default all;`, ...named].join('\n');
    },
    fillMeta(meta, path) {
      Object.assign(meta, { url: `file://${encodeURI(path)}`, filename: path, dirname: host.dirname(path) });
    },
  };
  Object.defineProperty(globalThis, hooksName, { value: hooks });

  // Console

  function show(value) {
    if (typeof value !== 'object' || value === null) return String(value);
    if (value instanceof RegExp || value instanceof Error) return String(value);
    try {
      return JSON.stringify(value instanceof Set || value instanceof Map ? [...value] : value);
    } catch {
      return Object.prototype.toString.call(value);
    }
  }

  function format(first = '', ...rest) {
    const fill = mark => (mark === '%%' ? '%' : rest.length > 0 ? show(rest.shift()) : mark);
    const hasMarks = typeof first === 'string' && rest.length > 0;
    const head = hasMarks ? first.replace(/%[sdifjoO%]/g, fill) : show(first);
    return [head, ...rest.map(show)].join(' ').toWellFormed();
  }

  const printer = isError => (...values) => void host.print(format(...values), isError);
  const console = { assert: (holds, ...values) => holds || console.error('Assertion failed', ...values) };
  for (const name of ['log', 'info', 'debug', 'dir', 'table', 'group']) console[name] = printer(false);
  for (const name of ['warn', 'error', 'trace']) console[name] = printer(true);
  for (const name of ['groupEnd', 'time', 'timeLog', 'timeEnd', 'count']) console[name] = () => {};

  // Process. Variables are fetched one by one, so that a cache knows which of them matter.

  const assigned = Object.create(null);
  const variable = name =>
    name in assigned ? assigned[name] : typeof name === 'string' ? host.variable(name) : undefined;
  const env = new Proxy({}, {
    get: (plain, name) => variable(name) ?? plain[name],
    has: (_, name) => variable(name) !== undefined,
    set: (_, name, value) => Reflect.set(assigned, name, String(value)),
    deleteProperty: (_, name) => Reflect.set(assigned, name, undefined),
    ownKeys: () => [...new Set([...host.variableNames(), ...Object.keys(assigned)])],
    getOwnPropertyDescriptor(_, name) {
      const value = variable(name);
      return value === undefined ? value : { value, writable: true, enumerable: true, configurable: true };
    },
  });
  const platform = { macos: 'darwin', windows: 'win32' }[host.platform] ?? host.platform;
  const process = new Proxy({ env, platform }, {
    get(known, name) {
      if (name in known || typeof name === 'symbol') return known[name];
      throw lack('needsNode', `process.${name}`);
    },
  });

  // The standard has `source` escape slashes and line ends, as Node does. This engine does not.
  const rawSource = Object.getOwnPropertyDescriptor(RegExp.prototype, 'source').get;
  const LINE_ENDS = { '\n': '\\n', '\r': '\\r', '\u2028': '\\u2028', '\u2029': '\\u2029' };
  Object.defineProperty(RegExp.prototype, 'source', {
    get() {
      let inClass = false;
      return rawSource.call(this).replace(/\\[^]|[[\]/\n\r\u2028\u2029]/g, piece => {
        if (piece === '[' || piece === ']') inClass = piece === '[';
        return piece === '/' && !inClass ? '\\/' : LINE_ENDS[piece.at(-1)] ?? piece;
      });
    },
  });

  Object.assign(globalThis, { console, process, global: globalThis, require: requireFrom(entry) });

  function placeAt(path, line, column) {
    if (!path || path.startsWith('treewright:')) return undefined;
    const shift = line === 1 && wrapped.has(path) ? WRAPPER.length : 0;
    return { path, position: [line, Math.max(column - shift, 1)] };
  }

  const placeOf = callback => placeAt(callback.fileName, callback.lineNumber, callback.columnNumber);
  const report = installDsl({ classify, nesting: host.nesting, placeAt, placeOf });
  return report(async () => {
    const module = commonModule(entry);
    return module ? { default: module.exports } : import(entry);
  });
})
