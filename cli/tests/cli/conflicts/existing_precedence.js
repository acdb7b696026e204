const PREC = { sum: 1, product: 2 };

export default grammar({
  name: 'existing_precedence',
  precedences: _ => [['cast', 'call']],
  rules: {
    expression: $ => choice(
      $.number,
      prec(PREC.sum, seq($.expression, '+', $.expression)), // it's (still) open
      prec.left(PREC.product, seq($.expression, /[*/]/, $.expression)),
      seq('{', $.type, '}'),
    ),
    type: $ => choice('int', prec('cast', seq($.type, '->', $.type))),
    number: _ => /\d+/,
  },
});
