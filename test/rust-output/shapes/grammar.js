// The ways in which a node's children can differ from what node-types.json suggests.
export default grammar({
  name: 'shapes',
  extras: $ => [/\s/, $.comment, $._note],
  supertypes: $ => [$._item],
  rules: {
    file: $ => repeat($._item),
    _item: $ => choice($.number, $.range, $.list, $.group, $.tagged, $.line, $.when, 'nil'),
    // Not in alphabetical order.
    range: $ => seq('from', field('start', $.number), optional(seq('to', field('end', $.number))), ';'),
    list: $ => seq('[', repeat(field('element', $._item)), ']'),
    group: $ => seq('(', $._item, choice(')', ']')),
    // The inner field takes the place of the outer one.
    tagged: $ => seq('@', field('outer', $._tag)),
    _tag: $ => seq(field('inner', $.number)),
    // A hidden token has no node to bear the field.
    line: $ => seq('line', field('end', choice('.', $._stop))),
    when: $ => seq('when', field('test', $.number), field('then', $._item)),
    _stop: _ => /!+/,
    _note: $ => seq('<', $.number, '>'),
    number: _ => /\d+/,
    comment: _ => /#.*/,
  },
});
