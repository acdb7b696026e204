export default grammar({
  name: 'outline',

  // The scanner calls these Token::Newline, Token::Indent, Token::Dedent and Token::Recovery.
  // No rule uses the last, so it is valid only while the parser recovers from an error.
  externals: $ => [$._newline, $._indent, $._dedent, $._recovery],

  rules: {
    outline: $ => repeat($.item),
    item: $ => seq('-', field('title', $.text), choice($._newline, $._children)),
    _children: $ => seq($._indent, repeat1($.item), $._dedent),
    text: _ => /\S([^\r\n]*\S)?/,
  },
});
