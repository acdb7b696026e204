// Node's globals, as far as the embedded engine has them. The rest are traps that call
// `needNode(name)`, so that a grammar cannot find them missing and become another grammar.
(function installNode(host, needNode, entry) {
  'use strict';

  // A grammar may still define a name that has a trap.
  function trap(object, key, name) {
    Object.defineProperty(object, key, {
      configurable: true,
      get: () => needNode(name),
      set: value => Object.defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true }),
    });
  }

  // An object of which Node has a fuller version. `absent` lists what that lacks too.
  function partial(name, known, absent = []) {
    const isAnswered = key => key in known || typeof key === 'symbol' || absent.includes(key);
    return new Proxy(known, {
      get: (_, key) => (isAnswered(key) ? known[key] : needNode(`${name}.${key}`)),
      has: (_, key) => (isAnswered(key) ? key in known : needNode(`${name}.${key}`)),
      ownKeys: () => (needNode(name), Reflect.ownKeys(known)),
    });
  }

  const GLOBALS = `AbortController AbortSignal Blob BroadcastChannel Buffer ByteLengthQueuingStrategy CloseEvent
    CompressionStream CountQueuingStrategy Crypto CryptoKey CustomEvent DecompressionStream Event EventTarget File
    FormData Headers Intl MessageChannel MessageEvent MessagePort Navigator Performance PerformanceEntry
    PerformanceMark PerformanceMeasure PerformanceObserver PerformanceObserverEntryList PerformanceResourceTiming
    ReadableByteStreamController ReadableStream ReadableStreamBYOBReader ReadableStreamBYOBRequest
    ReadableStreamDefaultController ReadableStreamDefaultReader Request Response SubtleCrypto TextDecoder
    TextDecoderStream TextEncoder TextEncoderStream TransformStream TransformStreamDefaultController URL URLPattern
    URLSearchParams WebAssembly WebSocket WritableStream WritableStreamDefaultController WritableStreamDefaultWriter
    clearImmediate clearInterval clearTimeout crypto fetch navigator performance setImmediate setInterval setTimeout
    structuredClone`;
  for (const name of GLOBALS.split(/\s+/)) trap(globalThis, name, name);
  for (const name of ['Atomics', 'DOMException', 'SharedArrayBuffer', 'atob', 'btoa', 'queueMicrotask']) {
    if (!(name in globalThis)) trap(globalThis, name, name);
  }
  // Only this engine has it, so it would give the engine away.
  delete globalThis.InternalError;
  const LAST_MATCH = "$1 $2 $3 $4 $5 $6 $7 $8 $9 $& $+ $` $' $_ input lastMatch lastParen leftContext rightContext";
  for (const name of LAST_MATCH.split(' ')) trap(RegExp, name, `RegExp.${name}`);

  // This engine has these methods, but without locales.
  trap(String.prototype, 'localeCompare', 'localeCompare');
  for (const { prototype } of [Number, BigInt, Date]) trap(prototype, 'toLocaleString', 'toLocaleString');
  for (const name of ['toLocaleDateString', 'toLocaleTimeString']) trap(Date.prototype, name, name);
  for (const name of ['toLocaleLowerCase', 'toLocaleUpperCase']) {
    const plain = String.prototype[name];
    String.prototype[name] = function (locale) {
      return locale === undefined ? plain.call(this) : needNode(name);
    };
  }

  // If a comparison contradicts itself, as `(a, b) => a < b` does, the order depends on the engine.
  for (const name of ['sort', 'toSorted']) {
    const plain = Array.prototype[name];
    Array.prototype[name] = function (compare) {
      if (typeof compare !== 'function') return plain.call(this, compare);
      const sign = (a, b) => Math.sign(compare(a, b)) || 0;
      let isConsistent = true;
      const sorted = plain.call(this, (a, b) => {
        const order = sign(a, b);
        isConsistent &&= a === b || order === -sign(b, a);
        return order;
      });
      return isConsistent ? sorted : needNode(name);
    };
  }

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

  const assigned = { __proto__: null, TREE_SITTER_GRAMMAR_PATH: entry };
  let assignments = 0;
  const assign = (name, value) => (assignments++, Reflect.set(assigned, name, value));
  const variable = name =>
    name in assigned ? assigned[name] : typeof name === 'string' ? host.variable(name) : undefined;
  const env = new Proxy({}, {
    get: (plain, name) => variable(name) ?? plain[name],
    has: (plain, name) => variable(name) !== undefined || name in plain,
    set: (_, name, value) => assign(name, String(value)),
    defineProperty: (_, name, { value }) => assign(name, String(value)),
    deleteProperty: (_, name) => assign(name, undefined),
    ownKeys: () => [...new Set([...host.variableNames(), ...Object.keys(assigned)])],
    getOwnPropertyDescriptor(_, name) {
      const value = variable(name);
      return value === undefined ? value : { value, writable: true, enumerable: true, configurable: true };
    },
  });
  const platform = { macos: 'darwin', windows: 'win32' }[host.platform] ?? host.platform;
  const process = partial('process', { env, platform, [Symbol.toStringTag]: 'process' }, ['browser']);

  Object.assign(globalThis, { console: partial('console', console), process, global: globalThis });

  // Grows whenever a module leaves something for others in a global or a variable.
  const changeCount = () => assignments + Object.keys(globalThis).length;
  return { changeCount, partial };
})
