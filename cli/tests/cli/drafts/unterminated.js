export default grammar({
  name: 'unterminated',
  word: $ => $.name,
  rules: {
    chunk: $ => repeat(choice($.declaration, $.assignment, $.return, $._value)),
    declaration: $ => seq('let', $.name, optional(seq('=', $._value))),
    assignment: $ => seq($.name, '=', $._value),
    return: $ => seq('return', optional($._value)),
    _value: $ => choice($.name, $.binary, $.negation, $.call, $.index, $.group, $.list),
    binary: $ => seq($._value, field('operator', $.sign), $._value),
    sign: _ => choice('+', '*', '-'),
    negation: $ => seq('-', $._value),
    call: $ => seq($._value, '(', optional($._value), ')'),
    index: $ => seq($._value, '[', $._value, ']'),
    group: $ => seq('(', $._value, ')'),
    list: $ => seq('[', optional($._value), ']'),
    name: _ => /[a-z]+/,
  },
});
