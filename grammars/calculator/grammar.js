// Arithmetic with variables and functions. A statement ends at a line break or a semicolon.

// `-2 ^ 2` is -4, as in mathematics: a power binds tighter than a sign.
const PRECEDENCE = { sum: 1, product: 2, sign: 3, power: 4 };

const commaSeparated = rule => optional(seq(rule, repeat(seq(',', rule))));

module.exports = grammar({
  name: 'calculator',

  // A backslash carries a statement over to the next line.
  extras: $ => [/[ \t\r]/, /\\\r?\n/, $.comment],

  word: $ => $.identifier,

  supertypes: $ => [$.statement, $.expression],

  rules: {
    program: $ => seq(repeat(seq(optional($.statement), choice(/\n/, ';'))), optional($.statement)),

    statement: $ => choice($.assignment, $.function_definition, $.expression),

    assignment: $ => seq(field('name', $.identifier), '=', field('value', $.expression)),

    function_definition: $ => seq(
      'def',
      field('name', $.identifier),
      field('parameters', $.parameters),
      '=',
      field('body', $.expression),
    ),

    parameters: $ => seq('(', commaSeparated($.identifier), ')'),

    expression: $ => choice(
      $.number,
      $.identifier,
      $.call,
      $.parenthesized_expression,
      $.unary_expression,
      $.binary_expression,
    ),

    call: $ => seq(field('function', $.identifier), field('arguments', $.arguments)),

    arguments: $ => seq('(', commaSeparated($.expression), ')'),

    parenthesized_expression: $ => seq('(', $.expression, ')'),

    unary_expression: $ => prec(
      PRECEDENCE.sign,
      seq(field('operator', choice('+', '-')), field('operand', $.expression)),
    ),

    binary_expression: $ => {
      const operation = operator => seq(
        field('left', $.expression),
        field('operator', operator),
        field('right', $.expression),
      );
      return choice(
        prec.left(PRECEDENCE.sum, operation(choice('+', '-'))),
        prec.left(PRECEDENCE.product, operation(choice('*', '/', '%'))),
        prec.right(PRECEDENCE.power, operation('^')),
      );
    },

    number: _ => /([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?/,

    identifier: _ => /[_\p{XID_Start}]\p{XID_Continue}*/,

    comment: _ => /#[^\r\n]*/,
  },
});
