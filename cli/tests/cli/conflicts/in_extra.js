export default grammar({
  name: 'in_extra',
  extras: $ => [/\s/, $.note],
  rules: {
    text: _ => repeat('x'),
    note: $ => seq('{', $.sum, '}'),
    sum: $ => choice('1', seq($.sum, '+', $.sum)),
  },
});
