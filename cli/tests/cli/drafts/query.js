const ARITHMETIC = ['*', '/', '+', '-'];
const COMPARISONS = { equal: '=', less: '<', unequal: '<>' };
const keyword = word => new RegExp(word, 'i');
const infix = ($, operator) => seq($._value, operator, $._value);

export default grammar({
  name: 'query',
  inline: $ => [$._value],
  rules: {
    select: $ => seq(keyword('select'), $.column, repeat(seq(',', $.column)), optional($.where)),
    column: $ => seq($._value, optional(seq(keyword('as'), $.name))),
    where: $ => seq(keyword('where'), $._value),
    _value: $ => choice($.name, $.number, $.operation, $.logic, $.negation, $.null_test, $.range_test),
    operation: $ => choice(
      ...ARITHMETIC.map(sign => infix($, sign)),
      ...Object.values(COMPARISONS).map(sign => infix($, sign)),
    ),
    logic: $ => choice(infix($, keyword('and')), infix($, keyword('or'))),
    negation: $ => seq(choice('-', keyword('not')), $._value),
    null_test: $ => seq($._value, keyword('is'), optional(keyword('not')), keyword('null')),
    range_test: $ => seq($._value, keyword('in'), '(', $._value, ')'),
    name: _ => /[a-z_]+/,
    number: _ => /\d+/,
  },
});
