const commaSep = rule => optional(seq(rule, repeat(seq(',', rule))));

export default grammar({
  name: 'script',
  word: $ => $.name,
  rules: {
    program: $ => repeat($._statement),
    _statement: $ => choice($.block, $.if_statement, $.declaration, seq($._expression, ';')),
    block: $ => seq('{', repeat($._statement), '}'),
    if_statement: $ => seq('if', '(', $._expression, ')', $._statement, optional(seq('else', $._statement))),
    declaration: $ => seq('let', $.name, '=', $._expression, ';'),
    _expression: $ => choice(
      $.name, $.number, $.group, $.assignment, $.ternary, $.binary, $.unary, $.update, $.call, $.member, $.index, $.arrow,
    ),
    group: $ => seq('(', $._expression, ')'),
    assignment: $ => seq(choice($.name, $.member, $.index), '=', $._expression),
    ternary: $ => seq($._expression, '?', $._expression, ':', $._expression),
    binary: $ => seq(
      field('left', $._expression),
      field('operator', choice(
        '+', '-', '*', '/', '**',
        '==', '<', '&&', '||', '&',
      )),
      field('right', $._expression),
    ),
    unary: $ => seq(choice('!', '-'), $._expression),
    update: $ => seq($._expression, '++'),
    call: $ => seq($._expression, '(', commaSep($._expression), ')'),
    member: $ => seq($._expression, '.', $.name),
    index: $ => seq($._expression, '[', $._expression, ']'),
    arrow: $ => seq($.parameters, '=>', choice($._expression, $.block)),
    parameters: $ => seq('(', commaSep($.name), ')'),
    name: _ => /[a-z]+/,
    number: _ => /\d+/,
  },
});
