// Compares a grammar.js that lacks a module with a grammar.json, as far as that can be done.
//
// The script is run with an unknown value for each absent module. Whatever is computed from an
// unknown is unknown too, so the result is a grammar with holes, which the JSON must fit.
(function installSketch(storedText) {
  'use strict';

  // What an unknown looks like in JSON, or inside a string. As a number it is NaN, and so null.
  const HOLE = '\u{10FFFD}';
  const unknowns = new WeakSet();
  // Whether an unknown may have supplied rules or options.
  let isOpen = false;

  // The unknowns that were read and then not used. Each may have been a condition, which always holds here.
  // The first set is of the running callback, and the second of the rest of the script.
  const unusedOutside = new Set();
  let unused = unusedOutside;

  function unknown() {
    function use(...others) {
      for (const set of [unused, unusedOutside]) [value, ...others].forEach(it => set.delete(it));
    }
    const members = new Map([
      ['type', 'SYMBOL'],
      ['then', undefined],
      ['toJSON', () => HOLE],
      [Symbol.toPrimitive, hint => (hint === 'number' ? NaN : HOLE)],
      [Symbol.iterator, () => [unknown()].values()],
    ]);
    const value = new Proxy(function () {}.bind(), {
      get(_, key) {
        use();
        if (!members.has(key) && typeof key === 'string') members.set(key, unknown());
        if (unknowns.has(members.get(key))) unused.add(members.get(key));
        return members.get(key);
      },
      set: (_, key, member) => (use(), Boolean(members.set(key, member))),
      has: () => true,
      ownKeys: () => (use(), (isOpen = true), []),
      apply: (_, __, args) => (use(...args), unknown()),
      construct: (_, args) => (use(...args), unknown()),
    });
    unknowns.add(value);
    return value;
  }

  const { seq, sym } = globalThis;
  const $ = new Proxy({}, { get: (_, name) => (typeof name === 'string' ? sym(name) : undefined) });
  const toRule = value => seq(value).members[0];
  const toName = value => value.name;
  const listOf = convert => list => (unknowns.has(list) ? list : list.map(item => convert(item)));
  const OPTIONS = {
    conflicts: listOf(listOf(toName)), externals: listOf(toRule), extras: listOf(toRule), inline: listOf(toName),
    precedences: listOf(listOf(toRule)), supertypes: listOf(toName), word: toName,
  };
  const DEFAULTS = {
    conflicts: [], externals: [], extras: [toRule(/\s/)], inline: [], precedences: [], supertypes: [], word: false,
  };

  // A callback that fails has most likely used an unknown in a way that cannot be followed.
  function evaluate(callback, previous, convert) {
    unused = new Set();
    try {
      const result = convert(callback.call($, $, previous ?? unknown()));
      // This uses every unknown in the result.
      JSON.stringify(result);
      return unused.size === 0 ? result : unknown();
    } catch {
      return unknown();
    } finally {
      unused = unusedOutside;
    }
  }

  globalThis.grammar = (...args) => {
    const options = args[1] || args[0];
    if (args.some(value => unknowns.has(value))) isOpen = true;
    if (unknowns.has(options)) return options;
    const base = args[1] && !unknowns.has(args[0]) ? args[0].grammar ?? args[0].default.grammar : {};
    const result = { ...base, name: options.name, rules: { ...base.rules }, reserved: { ...base.reserved } };
    for (const [key, convert] of [['rules', toRule], ['reserved', listOf(toRule)]]) {
      for (const [name, callback] of Object.entries(options[key] || {})) {
        result[key][name] = evaluate(callback, result[key][name], convert);
      }
    }
    for (const [key, convert] of Object.entries(OPTIONS)) {
      if (options[key]) result[key] = evaluate(options[key], undefined, convert);
    }
    return { grammar: result };
  };

  // In a list, a hole stands for any number of items.
  function fitsList(sketch, stored) {
    let ends = [0];
    for (const item of sketch) {
      ends = item === HOLE
        ? Array.from({ length: stored.length + 1 - ends[0] }, (_, index) => ends[0] + index)
        : ends.filter(at => at < stored.length && fits(item, stored[at])).map(at => at + 1);
      if (ends.length === 0) return false;
    }
    return ends.at(-1) === stored.length;
  }

  function fits(sketch, stored) {
    if (sketch === null || (typeof sketch === 'string' && sketch.includes(HOLE))) return true;
    if (typeof sketch !== 'object' || typeof stored !== 'object' || stored === null) return sketch === stored;
    if (Array.isArray(sketch)) return Array.isArray(stored) && fitsList(sketch, stored);
    // Only the flag `i` has an effect.
    const ignoresCase = rule => Boolean(rule.flags?.includes('i'));
    if (ignoresCase(sketch) !== ignoresCase(stored) && !String(sketch.value).includes(HOLE)) return false;
    return Object.keys(sketch).every(key => key === 'flags' || fits(sketch[key], stored[key]));
  }

  // Throws unless the JSON fits what the script exported.
  function compare(exported) {
    const candidates = [exported.default?.grammar, exported.default?.default?.grammar, exported.grammar?.grammar];
    const sketch = JSON.parse(JSON.stringify(candidates.find(Boolean) ?? exported.grammar ?? {}));
    if (sketch === HOLE) return;
    const stored = JSON.parse(storedText);
    const check = (name, holds) => {
      if (!holds) throw new Error(`they differ in \`${name}\``);
    };
    check('name', fits(sketch.name, stored.name));
    for (const key of ['rules', 'reserved']) {
      const [own, all] = [sketch[key], stored[key] ?? {}];
      const mayBeAbsent = name => name.includes(HOLE) || (unusedOutside.size > 0 && !(name in all));
      for (const name of Object.keys(own)) check(name, mayBeAbsent(name) || fits(own[name], all[name]));
      const names = Object.keys(own).map(name => (name.includes(HOLE) ? HOLE : name));
      check(key, isOpen || unusedOutside.size > 0 || fits(names, Object.keys(all)));
    }
    // The DSL drops unknown and repeated names from this list.
    for (const side of [sketch, stored].filter(side => Array.isArray(side.inline))) {
      side.inline = side.inline.filter((name, at, all) => name === HOLE || (name in stored.rules && all.indexOf(name) === at));
    }
    for (const [key, usual] of Object.entries(DEFAULTS)) {
      check(key, fits(sketch[key] ?? (isOpen ? HOLE : usual), stored[key] ?? (key === 'word' ? false : [])));
    }
  }

  // A named import is read whether or not the script has any use for it.
  function readImport(exports, name) {
    const member = exports[name];
    unusedOutside.delete(member);
    return member;
  }

  return { compare, readImport, unknown };
})
