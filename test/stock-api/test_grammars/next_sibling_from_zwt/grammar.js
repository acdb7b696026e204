// Without its `c`, a hidden node ends in a missing token.
export default grammar({
  name: 'next_sibling_from_zwt',
  rules: {
    letters: $ => seq('a', $._pair, 'd', 'e', 'f'),
    _pair: _ => seq('b', 'c'),
  },
});
