const PREC = { sum: 10, product: 20 };

export default grammar({
  name: 'half_ranked',
  rules: {
    formula: $ => $._term,
    _term: $ => choice($.name, $.sum, $.product, $.logic, $.negation, $.call),
    sum: $ => prec.left(PREC.sum, seq($._term, '+', $._term)),
    product: $ => prec(PREC.product, seq($._term, '*', $._term)),
    logic: $ => choice(...[
      ['&&', 'both'],
      ['||', 'either'],
      ['=>', 'implies'],
    ].map(([sign, name]) => seq($._term, field(name, sign), $._term))),
    negation: $ => seq('-', $._term),
    call: $ => seq($._term, '(', $._term, ')'),
    name: _ => /[a-z]+/,
  },
});
