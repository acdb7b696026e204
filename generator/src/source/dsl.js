// Tree-sitter's grammar DSL, for any JavaScript runtime. The value of this script is a function
// that installs the DSL's globals, and returns another that loads a grammar and reports on it as
// the JSON that outcome.rs reads. The runtime supplies:
//
//   classify(error)               { kind, name } for an error that is no fault of the grammar
//   nesting                       the most levels that a rule may have
//   placeAt(path, line, column)   the place of a stack frame, unless it is one of ours
//   placeOf(callback, name)       the place where a function is written
//
// The order of keys in the objects below is their order in grammar.json.
(function installDsl(runtime) {
  'use strict';

  const SCHEMA = 'https://tree-sitter.github.io/tree-sitter/assets/schemas/grammar.schema.json';
  const IDENTIFIER = /^[A-Za-z_]\w*$/;

  // `$.name` for an unknown name is an error that is thrown only if used as a rule, because it is
  // also how an alias gets a new name. These are such errors, each with a `symbol` and the
  // names that were `known`.
  const unknownNames = new WeakSet();
  // For each grammar, the callback that defines each of its rules and top-level keys.
  const definitions = new WeakMap();
  // For each error that a callback caused, the rule and perhaps its place.
  const blamed = new Map();
  const warnings = [];
  const warnHere = (message, misspelt) => warnings.push({ message, misspelt, place: thrownAt(new Error()) });

  // What outcome.rs needs to suggest a name for one of the `unknownNames`.
  const misspelling = error =>
    unknownNames.has(error) ? [error.symbol.name, [...error.known].filter(name => typeof name === 'string')] : undefined;

  // Rules

  class RustRegex {
    constructor(value) {
      this.value = value;
    }
  }

  function describe(value) {
    if (typeof value === 'function') return 'a function';
    if (Array.isArray(value)) return 'an array';
    if (typeof value === 'string') return JSON.stringify(value);
    if (typeof value !== 'object' || value === null) return String(value);
    return typeof value.type === 'string' ? `a ${value.type} rule` : 'an object';
  }

  function expect(holds, wanted, value) {
    if (!holds) throw new TypeError(`expected ${wanted}, but found ${describe(value)}`);
    return value;
  }

  function identifier(what, value) {
    const wanted = `${what} made of letters, digits and underscores, not starting with a digit`;
    return expect(typeof value === 'string' && IDENTIFIER.test(value), wanted, value);
  }

  function toRule(value) {
    if (typeof value === 'string' || value instanceof String) return { type: 'STRING', value };
    if (typeof value?.type === 'string') return value;
    if (value instanceof RustRegex) return { type: 'PATTERN', value: value.value };
    if (value instanceof RegExp) {
      return { type: 'PATTERN', value: value.source, ...(value.flags && { flags: value.flags }) };
    }
    if (unknownNames.has(value)) throw value;
    return expect(false, 'a rule', value);
  }

  function onlyRule(caller, [rule, ...more]) {
    const isFromMap = more.length === 2 && typeof more[0] === 'number' && Array.isArray(more[1]);
    if (more.length > 0 && !isFromMap) {
      throw new TypeError(`${caller}() takes one rule, but was given ${more.length + 1}; wrap them in seq() or choice()`);
    }
    return toRule(rule);
  }

  const wrapper = (type, caller) => (...rules) => ({ type, content: onlyRule(caller, rules) });

  const ranker = (type, caller) => (value, ...rules) => {
    expect(value != null, 'a precedence', value);
    return { type, value, content: onlyRule(caller, rules) };
  };

  const associator = (type, caller) => (first, ...rest) =>
    rest[0] == null ? ranker(type, caller)(0, first) : ranker(type, caller)(first, ...rest);

  const sym = name => ({ type: 'SYMBOL', name });
  const blank = () => ({ type: 'BLANK' });

  function alias(rule, target) {
    const renamed = (named, value) => ({ type: 'ALIAS', content: toRule(rule), named, value });
    if (typeof target === 'string' || target instanceof String) return renamed(false, target);
    if (unknownNames.has(target)) return renamed(true, target.symbol.name);
    return renamed(true, expect(target?.type === 'SYMBOL', 'a string or a symbol as the alias', target).name);
  }

  Object.assign(globalThis, {
    alias,
    blank,
    grammar,
    RustRegex,
    sym,
    // The release of Tree-sitter whose DSL this is. Grammars test these to use newer features.
    TREE_SITTER_CLI_VERSION_MAJOR: 0,
    TREE_SITTER_CLI_VERSION_MINOR: 27,
    TREE_SITTER_CLI_VERSION_PATCH: 3,
    choice: (...members) => ({ type: 'CHOICE', members: members.map(toRule) }),
    eof: () => ({ type: 'EOF' }),
    field: (name, ...rules) => {
      // Tree-sitter drops the rest too, so this cannot be an error.
      if (rules.length > 1) warnHere('`field` takes one rule and ignores the rest; did you mean to use `seq`?');
      return { type: 'FIELD', name: identifier('a field name', name), content: onlyRule('field', rules.slice(0, 1)) };
    },
    optional: (...rules) => ({ type: 'CHOICE', members: [onlyRule('optional', rules), blank()] }),
    prec: Object.assign(ranker('PREC', 'prec'), {
      left: associator('PREC_LEFT', 'prec.left'),
      right: associator('PREC_RIGHT', 'prec.right'),
      dynamic: ranker('PREC_DYNAMIC', 'prec.dynamic'),
    }),
    repeat: wrapper('REPEAT', 'repeat'),
    repeat1: wrapper('REPEAT1', 'repeat1'),
    reserved: (name, rule) => ({
      type: 'RESERVED',
      content: toRule(rule),
      context_name: expect(typeof name === 'string', 'the name of a reserved word set', name),
    }),
    seq: (...members) => ({ type: 'SEQ', members: members.map(toRule) }),
    token: Object.assign(wrapper('TOKEN', 'token'), {
      immediate: wrapper('IMMEDIATE_TOKEN', 'token.immediate'),
    }),
  });

  // Grammars

  // The `$` that callbacks are given. Without a set of known names, it takes any.
  function symbols(known) {
    return new Proxy({}, {
      get(_, name) {
        if (typeof name !== 'string') return undefined;
        if (!known || known.has(name)) return sym(name);
        const error = new ReferenceError(`there is no rule or external token named \`${name}\``);
        unknownNames.add(error);
        return Object.assign(error, { symbol: sym(name), known });
      },
    });
  }

  const listOf = convert => list => expect(Array.isArray(list), 'an array', list).map(item => convert(item));
  const toName = value => expect(toRule(value).type === 'SYMBOL', 'a symbol such as $.name', value).name;

  function toPrecedenceEntry(value) {
    const rule = toRule(value);
    return expect(rule.type === 'STRING' || rule.type === 'SYMBOL', 'a string or a symbol', rule);
  }

  // The bare grammar inside the result of `grammar()` or a module that exports one.
  function unwrap(value) {
    // A compiler that turns an ES module into CommonJS puts its exports one level down.
    const exported = [value?.default, value?.grammar, value, value?.default?.default, value?.default?.grammar];
    const candidates = [...exported.map(outer => outer?.grammar), value?.default, value];
    return candidates.find(candidate => typeof candidate?.rules === 'object');
  }

  const OPTIONS = [
    'name', 'rules', 'extras', 'word', 'conflicts', 'precedences', 'externals', 'inline', 'supertypes', 'reserved',
  ];

  function grammar(...args) {
    const options = args[1] || args[0];
    const parent = args[1] && unwrap(args[0]);
    if (args[1]) expect(parent, 'a grammar to extend', args[0]);
    const base = {
      rules: {}, extras: [toRule(/\s/)], conflicts: [], precedences: [], externals: [], inline: [],
      supertypes: [], reserved: {}, ...parent,
    };
    const name = identifier('a grammar name', options?.name);
    const ownRules = expect(typeof (options.rules ?? {}) === 'object', 'an object as `rules`', options.rules) ?? {};
    const callbacks = new Map(definitions.get(parent));
    for (const key of Object.keys(options).filter(key => !OPTIONS.includes(key))) {
      warnHere(`\`${key}\` is not an option of a grammar, and is ignored`, [key, OPTIONS]);
    }

    function evaluate(key, callback, $, previous, convert) {
      if (!Object.hasOwn(ownRules, key) || ownRules[key] === callback) callbacks.set(key, callback);
      let hasReturned = false;
      try {
        expect(typeof callback === 'function', 'a function such as `$ => ...`', callback);
        const value = callback.call($, $, previous);
        hasReturned = true;
        return convert(value);
      } catch (error) {
        // No stack frame shows a callback whose result is at fault.
        const place = hasReturned && !unknownNames.has(error) ? placeOf(callback, key) : undefined;
        if (!blamed.has(error)) blamed.set(error, { rule: key, place });
        throw error;
      }
    }

    const option = (key, $, previous, convert) =>
      options[key] ? evaluate(key, options[key], $, previous, convert) : base[key];

    function toInlineNames(list) {
      const names = new Set();
      const warn = (message, misspelt) =>
        warnings.push({ message, misspelt, rule: 'inline', place: placeOf(options.inline, 'inline') });
      listOf(item => {
        if (unknownNames.has(item)) warn(`there is no rule named \`${item.symbol.name}\``, misspelling(item));
        else if (names.has(toName(item))) warn(`\`${item.name}\` is listed twice`);
        else names.add(item.name);
      })(list);
      return [...names];
    }

    const externals = option('externals', symbols(), base.externals, listOf(toRule));
    const known = new Set([...Object.keys(base.rules), ...Object.keys(ownRules), ...externals.map(rule => rule.name)]);
    const $ = symbols(known);

    const rules = Object.assign(Object.create(null), base.rules);
    for (const [key, callback] of Object.entries(ownRules)) {
      rules[key] = evaluate(key, callback, $, rules[key], toRule);
    }
    if (Object.keys(rules).length === 0) throw new Error('a grammar needs at least one rule');

    const reserved = { ...base.reserved };
    expect(typeof (options.reserved || {}) === 'object', 'an object as `reserved`', options.reserved);
    for (const [key, callback] of Object.entries(options.reserved || {})) {
      reserved[key] = evaluate('reserved', callback, $, base.reserved[key], listOf(toRule));
    }

    const extras = option('extras', $, base.extras, listOf(toRule));
    const word = option('word', $, undefined, toName);
    const conflicts = option('conflicts', $, base.conflicts.map(listOf(sym)), listOf(listOf(toName)));
    const inline = option('inline', $, base.inline.map(sym), toInlineNames);
    const supertypes = option('supertypes', $, base.supertypes.map(sym), listOf(toName));
    const precedences = option('precedences', $, base.precedences, listOf(listOf(toPrecedenceEntry)));

    const result = {
      name, inherits: parent?.name, word, rules: { ...rules }, extras, conflicts, precedences,
      externals, inline, supertypes, reserved,
    };
    definitions.set(result, callbacks);
    return { grammar: result };
  }

  // The report

  const placeOf = (callback, name) => (typeof callback === 'function' && runtime.placeOf(callback, name)) || undefined;

  // The innermost stack frame that lies in the grammar's own files.
  function thrownAt(error) {
    const frames = String(error?.stack).matchAll(/^\s*at (?:async )?(?:[^(/\n]* \()?(.+):(\d+):(\d+)\)?$/gm);
    for (const [, file, line, column] of frames) {
      const path = file.startsWith('file://') ? decodeURIComponent(file.slice(7)) : file;
      const place = runtime.placeAt(path, Number(line), Number(column));
      if (place) return place;
    }
    return undefined;
  }

  function failure(error) {
    const { kind = 'thrown', name } = runtime.classify(error) ?? {};
    const text = error instanceof SyntaxError ? `syntax error: ${error.message}` : error?.message ?? error;
    // A static import fails before its file runs, so no frame shows that file.
    const importer = error?.importer && { path: error.importer };
    const frame = thrownAt(error);
    const { rule, place = importer && frame?.path !== importer.path ? importer : frame } = blamed.get(error) ?? {};
    return { [kind]: { message: name ?? String(text), misspelt: misspelling(error), rule, place } };
  }

  function isTooDeep(rule) {
    let level = [rule];
    for (let depth = 0; depth < runtime.nesting && level.length > 0; depth++) {
      level = [...new Set(level.flatMap(outer => outer?.members ?? outer?.content ?? []))];
    }
    return level.length > 0;
  }

  function success(exported) {
    const result = unwrap(exported);
    if (!result) {
      throw new Error('the file exports no grammar; write `export default grammar({...})` or `module.exports = grammar({...})`');
    }
    const places = [...definitions.get(result) ?? []].map(([name, callback]) => [name, placeOf(callback, name)]);
    try {
      const json = JSON.stringify({ $schema: SCHEMA, ...result }, null, 2);
      return { grammar: { json, places: Object.fromEntries(places), warnings } };
    } catch (error) {
      // Writing out a very deep rule can take all the stack.
      const rule = Object.keys(result.rules).find(name => isTooDeep(result.rules[name]));
      if (rule === undefined) throw error;
      return { tooDeep: { rule, place: Object.fromEntries(places)[rule] } };
    }
  }

  return async function report(load) {
    try {
      return JSON.stringify(success(await load()));
    } catch (error) {
      return JSON.stringify(failure(error));
    }
  };
})
