// JSON as RFC 8259 defines it: one value, no comments and no trailing commas.

const commaSeparated = rule => optional(seq(rule, repeat(seq(',', rule))));

module.exports = grammar({
  name: 'json',

  extras: _ => [/[ \t\r\n]/],

  supertypes: $ => [$.value],

  rules: {
    document: $ => $.value,

    value: $ => choice($.object, $.array, $.string, $.number, $.true, $.false, $.null),

    object: $ => seq('{', commaSeparated($.pair), '}'),

    pair: $ => seq(field('key', $.string), ':', field('value', $.value)),

    array: $ => seq('[', commaSeparated($.value), ']'),

    // Everything after the opening quote is immediate, so that a line break cannot be skipped
    // as white space.
    string: $ => seq('"', repeat(choice($.string_content, $.escape_sequence)), token.immediate('"')),

    string_content: _ => token.immediate(prec(1, /[^"\\\x00-\x1f]+/)),

    escape_sequence: _ => token.immediate(/\\(["\\/bfnrt]|u[0-9a-fA-F]{4})/),

    number: _ => /-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?/,

    true: _ => 'true',

    false: _ => 'false',

    null: _ => 'null',
  },
});
