export default grammar({
  name: 'reduce_reduce',
  rules: {
    declaration: $ => seq('let', choice($.variable, $.type), ';'),
    variable: $ => $.name,
    type: $ => choice($.name, seq('[', $.type, ']')),
    name: _ => /[a-z]+/,
  },
});
