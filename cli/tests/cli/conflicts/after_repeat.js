export default grammar({
  name: 'after_repeat',
  conflicts: $ => [
  ],
  rules: {
    list: $ => seq('[', $.items, optional(','), ']'),
    items: $ => seq($.number, repeat(seq(',', $.number))),
    number: _ => /\d+/,
  },
});
