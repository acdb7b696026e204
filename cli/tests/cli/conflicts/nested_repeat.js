export default grammar({
  name: 'nested_repeat',
  rules: {
    list: $ => seq('[', repeat(repeat1($.name)), ']'),
    name: _ => /[a-z]+/,
  },
});
