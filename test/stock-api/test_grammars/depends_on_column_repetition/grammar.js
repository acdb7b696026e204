// In a repetition, an `x` is a `head` or a `tail` by its column.
export default grammar({
  name: 'depends_on_column_repetition',
  externals: $ => [$.head, $.tail],
  extras: _ => [],
  rules: {
    document: $ => repeat(choice($.word, $.newline, $.head, $.tail)),
    word: _ => 'a',
    newline: _ => '\n',
  },
});
