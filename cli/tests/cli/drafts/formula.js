const SIGNS = ['+', '-', '*', '^'];
const arrows = $ => choice(seq($._type, '->', $._type), seq($._type, '|', $._type));

export default grammar({
  name: 'formula',
  word: $ => $.name,
  rules: {
    sheet: $ => repeat(choice($.definition, $.signature)),
    definition: $ => seq('def', $.name, '=', $._term),
    signature: $ => seq('val', $.name, ':', $._type),
    _term: $ => choice($.name, $.binary, $.condition, $.binding, $.factorial, $.instance),
    binary: $ => choice(...SIGNS.map(sign => seq($._term, sign, $._term)), seq($._term, '<', $._term)),
    condition: $ => seq('if', $._term, 'then', $._term, optional(seq('else', $._term))),
    binding: $ => seq('let', $.name, '=', $._term, 'in', $._term),
    factorial: $ => seq($._term, '!'),
    instance: $ => seq($._term, '<', $._type, '>'),
    _type: $ => choice($.type_name, $.compound, $.list),
    compound: $ => arrows($),
    list: $ => seq($._type, '[', ']'),
    type_name: $ => $.name,
    name: _ => /[a-z]+/,
  },
});
