// One rule is anonymous in one place and named in another.
export default grammar({
  name: 'named_rule_aliased_as_anonymous',
  rules: {
    letters: $ => seq(alias($.b, 'the-alias'), $.c, $.b),
    b: _ => 'B',
    c: _ => 'C',
  },
});
