const commaSep1 = rule => seq(rule, repeat(seq(',', rule)));

export default grammar({
  name: 'several',
  word: $ => $.name,
  inline: $ => [$._atom],
  rules: {
    program: $ => repeat(choice($.formula, $.use, $.choice)),
    formula: $ => seq('{', $.term, '}'),
    term($) {
      const operators = ['+', '*'];
      return choice($._atom, ...operators.map(sign => seq($.term, sign, $.term)));
    },
    _atom: $ => choice($.name, 'nil'),
    use: $ => seq('use', $.names, ',', ';'),
    names: $ => commaSep1($.name),
    choice: $ => seq('<', choice($.term, $.pattern), '>'),
    pattern: $ => choice($._atom, '_'),
    name: _ => /[a-z]+/,
  },
});
