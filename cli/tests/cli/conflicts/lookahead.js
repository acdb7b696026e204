export default grammar({
  name: 'lookahead',
  rules: {
    line: $ => choice($.pair, $.label),
    pair: $ => seq($.key, ':', '=', $.name),
    key: $ => $.name,
    label: $ => seq($.name, ':', ':'),
    name: _ => /[a-z]+/,
  },
});
