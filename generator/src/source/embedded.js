// Loads a grammar in the embedded engine, with the primitives from embedded.rs: CommonJS, and its
// meeting with ES modules. Resolves to the DSL's report, or to nothing if the grammar may load with
// `host.isLenient`. That allows two things that Node does not and Tree-sitter's embedded engine
// does: `require` in an ES module, and an `import` without the file's extension.
(async function main(host, hooksName, entry) {
  'use strict';

  const { InternalError } = globalThis;

  // Errors that the report classes apart, so that the caller can find another way.
  const lacking = new WeakMap();

  function lack(kind, name, properties) {
    const error = Object.assign(new Error(`Cannot find module '${name}'`), properties);
    lacking.set(error, { kind, name });
    return error;
  }

  // Under Node there would be no such error, so the result is void even if the grammar catches it.
  let firstNeed;
  function needNode(name, importer) {
    if (sketch) return sketch.unknown();
    const error = lack('needsNode', name, { importer });
    firstNeed ??= error;
    throw error;
  }

  let wantsLeniency = false;
  function classify(error) {
    // There may be no room left for a report, so embedded.rs deals with this.
    if (error === null || (error instanceof InternalError && error.message === 'out of memory')) throw error;
    wantsLeniency = error?.code === 'ERR_MODULE_NOT_FOUND' || error?.message === 'require is not defined';
    return lacking.get(error);
  }

  const { escapeNuls, mendLiterals } = host.installRegExps();
  const { changeCount, partial } = host.installNode(host, needNode, entry);
  const report = host.installDsl({ classify, nesting: host.nesting, placeAt, placeOf });
  const sketch = host.installSketch?.(host.storedJson);

  // Modules

  const modules = new Map();
  // The first line of each of these files was compiled behind the wrapper.
  const wrapped = new Set();
  const WRAPPER = '(function (exports, require, module, __filename, __dirname) {';
  const MODULE_SYNTAX = /(^|[;}])\s*(import\s*[\w{*"']|export\b)|\bimport\.meta\b|\bawait\b/m;

  // In a sketch, a module that is not to be had is named by this and the file that asks for it.
  const UNKNOWN = 'treewright:unknown:';

  function resolve(from, specifier, isImport) {
    const found = JSON.parse(host.resolve(from, specifier, isImport));
    if (found.file !== undefined) return found.file;
    if (found.failed !== undefined) throw new Error(`cannot load '${specifier}': ${found.failed}`);
    if (sketch) return UNKNOWN + from;
    if (!found.absent) needNode(specifier, from);
    throw lack('moduleAbsent', specifier, { code: isImport ? 'ERR_MODULE_NOT_FOUND' : 'MODULE_NOT_FOUND', importer: from });
  }

  const readScript = path => escapeNuls(host.read(path).replace(/^#!/, '//'));

  function compileMended(path, text) {
    for (;;) {
      try {
        return host.compile(path, text);
      } catch (error) {
        text = mendLiterals(error, text);
      }
    }
  }

  // A function that runs a JSON or CommonJS file, or nothing for an ES module.
  function compile(path) {
    if (path.startsWith(UNKNOWN)) return (_exports, _require, module) => (module.exports = sketch.unknown());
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
      return compileMended(path, `${WRAPPER}${text}\n})`);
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
    const known = { id: path, filename: path, exports: {}, require: requireFrom(path) };
    const module = body && partial('module', known, ['hot', 'then']);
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
    if (module) return module.exports;
    // As in Node, the mark tells compiled code that `default` is the default export.
    const exported = host.importNow(path);
    if ('module.exports' in exported) return exported['module.exports'];
    return 'default' in exported ? { __proto__: null, __esModule: true, ...exported } : exported;
  }

  function requireFrom(from) {
    const require = specifier => load(resolve(from, specifier, false));
    require.resolve = (specifier, options) =>
      options || sketch ? needNode('require.resolve') : resolve(from, specifier, false);
    return partial('require', require, ['main']);
  }

  // An imported CommonJS file is run early, to learn the names that it exports. So it misses what
  // the ES modules before it change.
  let earlyChangeCount;

  const hooks = {
    mendLiterals,
    readImport: sketch?.readImport ?? ((exports, name) => exports[name]),
    importedExports: path => (changeCount() === earlyChangeCount || sketch ? load(path) : needNode('order of imports')),
    resolveImport(from, specifier) {
      if (modules.has(specifier)) return specifier;
      if (specifier.startsWith('data:')) needNode('data:', from);
      const isUrl = specifier.startsWith('file://');
      // A query or a fragment would make Node run the file again.
      if (/^(\.|\/|file:).*[?#]/.test(specifier)) needNode(specifier, from);
      return resolve(from, isUrl ? decodeURIComponent(specifier.slice(7)) : specifier, true);
    },
    moduleText(path) {
      const module = commonModule(path);
      if (!module) return readScript(path);
      earlyChangeCount = changeCount();
      const exported = path.startsWith(UNKNOWN)
        ? new Set(host.read(path.slice(UNKNOWN.length)).match(/[A-Za-z_$][\w$]*/g))
        : Object.keys(Object(module.exports));
      const named = [...exported].filter(name => name !== 'default').map(name => JSON.stringify(name)).map(
        (name, index) => `const $${index} = hooks.readImport(all, ${name}); export { $${index} as ${name} };`);
      const all = `hooks = globalThis[${JSON.stringify(hooksName)}], all = hooks.importedExports(${JSON.stringify(path)})`;
      return [`const ${all}; export default all;`, ...named].join('\n');
    },
    fillMeta(meta, path) {
      const url = `file://${encodeURI(path).replace(/[?#]/g, encodeURIComponent)}`;
      Object.assign(meta, { url, filename: path, dirname: host.dirname(path) });
      Object.defineProperty(meta, 'resolve', { get: () => needNode('import.meta.resolve') });
    },
  };
  Object.defineProperty(globalThis, hooksName, { value: hooks });
  if (host.isLenient) globalThis.require = requireFrom(entry);

  function placeAt(path, line, column) {
    if (!path || path.startsWith('treewright:')) return undefined;
    const shift = line === 1 && wrapped.has(path) ? WRAPPER.length : 0;
    return { path, position: [line, Math.max(column - shift, 1)] };
  }

  function placeOf(callback) {
    return placeAt(callback.fileName, callback.lineNumber, callback.columnNumber);
  }

  const text = await report(async () => {
    try {
      const module = commonModule(entry);
      const exported = module ? { default: module.exports } : await import(entry);
      sketch?.compare(exported);
      return sketch ? { rules: {} } : exported;
    } finally {
      if (firstNeed) throw firstNeed;
    }
  });
  return wantsLeniency && !host.isLenient ? undefined : text;
})
