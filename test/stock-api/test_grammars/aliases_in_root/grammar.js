// Extras come before an aliased child of the root.
export default grammar({
  name: 'aliases_in_root',
  extras: $ => [/\s/, $.comment],
  rules: {
    document: $ => seq(alias($.word, $.bar), $.word),
    word: _ => 'foo',
    comment: _ => /#.*/,
  },
});
