module.exports = grammar({
  name: 'operators',
  rules: {
    program: $ => repeat(seq($._expression, ';')),
    _expression: $ => choice($.name, $.product, $.sum, $.negation, $.call),
    product: $ => seq($._expression, '*', $._expression),
    sum: $ => seq(
      field('left', $._expression),
      choice('+', '-'),
      field('right', $._expression),
    ),
    negation: $ => seq('-', $._expression),
    call: $ => seq($._expression, '(', ')'),
    name: _ => /[a-z]+/,
  },
});
