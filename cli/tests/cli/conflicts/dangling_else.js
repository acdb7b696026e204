export default grammar({
  name: 'dangling_else',
  word: $ => $.name,
  rules: {
    program: $ => $._statement,
    _statement: $ => choice($.if_statement, $.call),
    if_statement: $ => seq(
      'if', $.name, 'then', $._statement,
      optional(seq('else', $._statement)),
    ),
    call: $ => seq($.name, ';'),
    name: _ => /[a-z]+/,
  },
});
