// The last `name` of a list lies after, or at the end of, a hidden repetition.
export default grammar({
  name: 'last_child_anchor_past_hidden_repeat',
  rules: {
    lists: $ => repeat(choice($.trailing_sep, $.leading_sep, $.trailing_named)),
    trailing_sep: $ => seq('T', repeat(seq($.name, '.')), $.name),
    leading_sep: $ => seq('L', $.name, repeat(seq('.', $.name))),
    trailing_named: $ => seq('N', repeat(seq($.name, $.bang, '.')), $.name),
    bang: _ => '!',
    name: _ => /[a-z]+/,
  },
});
