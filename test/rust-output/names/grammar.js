// Rules, fields and tokens whose names mean something to Rust, to C or to the generated code.
const NAMES = [
  'a', 'actions', 'any_node', 'at', 'box', 'child', 'children', 'clone', 'crate', 'deref', 'enter', 'err', 'error',
  'evaluate', 'failure', 'fooBar', 'foo_bar', 'FOO_BAR', 'frame', 'gen', 'if', 'int', 'into', 'item', 'iterator',
  'machine', 'node', 'nodes', 'none', 'ok', 'option', 'parse', 'result', 'root', 'self', 'Self', 'site', 'sized',
  'some', 'str', 'string', 'super', 'target', 'text', 'token', 'try_from', 'type', 'typed', 'v0', 'value', 'vec', 'x__',
  '$', 'é', '1st', 'a-b', 'a b', '*/"\\`{}',
];
const FIELDS = [...NAMES.filter(name => /^[a-z]\w*$/i.test(name)), '_', '_1'];
const TOKENS = ['+', '++', 'string', 'error', 'Self', 'target', '`', '"', '\\', '*/', '\u202e', '\0', '_'];

export default grammar({
  name: 'names',
  supertypes: $ => [$._value, $._mark, $._unseen],
  rules: {
    file: $ => repeat(choice($._value, $._mark, $._unseen, $.fields, $.file_child)),
    _value: $ => choice(...NAMES.map(name => $[name])),
    _mark: _ => choice(...TOKENS),
    _unseen: $ => choice($._hidden, $._other),
    _hidden: _ => /h\d/,
    _other: _ => /o\d/,
    file_child: $ => seq('(', field('x', choice($.string, $.token, ...TOKENS)), ')'),
    fields: $ => seq('{', ...FIELDS.map(name => field(name, $.a)), repeat($._value), '}'),
    ...Object.fromEntries(NAMES.map((name, index) => [
      name,
      $ => seq(`<${index}`, optional(field(FIELDS[index % FIELDS.length], $._value)), '>'),
    ])),
  },
});
