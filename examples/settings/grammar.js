export default grammar({
  name: 'settings',

  extras: $ => [/\s/, $.comment],

  rules: {
    file: $ => repeat($.setting),
    setting: $ => seq(field('key', $.name), '=', field('value', $._value)),
    _value: $ => choice($.number, $.string, $.list),
    list: $ => seq('[', repeat($._value), ']'),
    name: _ => /[a-z_]+/,
    number: _ => /\d+/,
    string: _ => /"[^"\n]*"/,
    comment: _ => /#.*/,
  },
});
