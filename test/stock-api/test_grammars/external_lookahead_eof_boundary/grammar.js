// What a backtick is depends on whether the text ends after it.
export default grammar({
  name: 'external_lookahead_eof_boundary',
  externals: $ => [$.open_delim, $.close_delim, $.unclosed_delim],
  rules: {
    document: $ => repeat(choice($.span, $.unclosed_delim)),
    span: $ => seq($.open_delim, $.close_delim),
  },
});
