// An `x` is a `tail` only after the scanner has asked for its column and declined.
export default grammar({
  name: 'depends_on_column_failed_scan',
  externals: $ => [$.head],
  extras: _ => [],
  rules: {
    document: $ => repeat(choice($.letter, $.newline, $.head, $.tail)),
    letter: _ => 'a',
    newline: _ => '\n',
    tail: _ => 'x',
  },
});
