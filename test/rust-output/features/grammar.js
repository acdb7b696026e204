// Something for each table of the ABI, and names that Rust has to escape.
export default grammar({
  name: 'features',
  word: $ => $.id,
  externals: $ => [$.percent],
  extras: $ => [/\s/, $.comment],
  supertypes: $ => [$._value],
  reserved: { global: _ => ['if'] },
  conflicts: $ => [[$.cast, $._value]],
  rules: {
    file: $ => repeat(choice($.test, $._value)),
    test: $ => seq('if', field('when', $._value), alias($._pair, $.block)),
    _pair: $ => seq('{', field('first', $.id), alias($.id, $.second), '}'),
    _value: $ => choice($.id, $.number, $.text, $.sum, $.odd, $.percent, $.cast, $.group),
    cast: $ => prec.dynamic(-2, seq('(', $.id, ')', $.number)),
    group: $ => seq('(', $._value, ')'),
    sum: $ => prec.left(seq($._value, '+', $._value)),
    odd: _ => choice('*/"\\', 'é→ 1', '.'),
    id: _ => /\p{L}+/,
    number: _ => /\d+(\.\d+)?/,
    text: _ => /'[^']*'/,
    comment: _ => seq('#', '#'),
  },
});
