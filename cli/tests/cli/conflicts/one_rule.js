export default grammar({
  name: 'one_rule',
  rules: {
    value: $ => choice(
      seq('(', field('key', $.name), ')'),
      seq('(', field('index', $.name), ')'),
    ),
    name: _ => /[a-z]+/,
  },
});
