// The Workflow Description Language, version 1.1, after the OpenWDL specification.
//
// What the specification leaves to a checker is accepted here: a missing `version`, a repeated
// section, an unknown escape or placeholder option, a keyword as a name where it is unambiguous.

const PRECEDENCE = {
  if: 0,
  or: 1,
  and: 2,
  equality: 3,
  comparison: 4,
  sum: 5,
  product: 6,
  unary: 7,
  access: 8,
};

const BINARY_OPERATORS = [
  [PRECEDENCE.or, '||'],
  [PRECEDENCE.and, '&&'],
  [PRECEDENCE.equality, choice('==', '!=')],
  [PRECEDENCE.comparison, choice('<', '<=', '>', '>=')],
  [PRECEDENCE.sum, choice('+', '-')],
  [PRECEDENCE.product, choice('*', '/', '%')],
];

const block = rule => seq('{', repeat(rule), '}');

const commaSeparated = rule => optional(seq(rule, repeat(seq(',', rule)), optional(',')));

const entry = (key, value) => seq(field('key', key), ':', field('value', value));

// Text inside quotes or a command. Its precedence keeps white space and `#` from being taken
// for extras.
const text = pattern => token.immediate(prec(1, pattern));

// A character that is text unless it begins a longer delimiter, such as `~{` or `>>>`. It has no
// precedence, so the longer token wins; that stands in for the lookahead that a lexer lacks.
const lone = pattern => token.immediate(pattern);

const quoted = (quote, ...parts) => seq(quote, repeat(choice(...parts)), token.immediate(quote));

const placeholder = ($, opener) => seq(
  opener,
  repeat(field('option', $.placeholder_option)),
  field('value', $.expression),
  '}',
);

module.exports = grammar({
  name: 'wdl',

  extras: $ => [/[ \t\r\n]/, $.comment],

  word: $ => $.identifier,

  supertypes: $ => [$.definition, $.statement, $.type, $.expression, $.meta_value],

  rules: {
    document: $ => seq(optional($.version), repeat(choice($.import, $.definition))),

    version: $ => seq('version', field('number', $.version_number)),

    version_number: _ => /[a-zA-Z0-9][a-zA-Z0-9.-]*/,

    import: $ => seq(
      'import',
      field('uri', alias($._plain_string, $.string)),
      optional(seq('as', field('namespace', $.identifier))),
      repeat($.import_alias),
    ),

    import_alias: $ => seq('alias', field('name', $._type_name), 'as', field('alias', $._type_name)),

    definition: $ => choice($.struct_definition, $.task_definition, $.workflow_definition),

    struct_definition: $ => seq('struct', field('name', $._type_name), field('body', $.struct_body)),

    struct_body: $ => block(alias($._unbound_declaration, $.declaration)),

    // Tasks

    task_definition: $ => seq('task', field('name', $.identifier), field('body', $.task_body)),

    task_body: $ => block(choice($._shared_section, $.command_section, $.runtime_section, $.declaration)),

    _shared_section: $ => choice($.input_section, $.output_section, $.meta_section, $.parameter_meta_section),

    input_section: $ => seq('input', block(choice($.declaration, alias($._unbound_declaration, $.declaration)))),

    output_section: $ => seq('output', block($.declaration)),

    runtime_section: $ => seq('runtime', block($.runtime_attribute)),

    runtime_attribute: $ => entry($.identifier, $.expression),

    command_section: $ => seq('command', field('body', choice($.heredoc_command, $.brace_command))),

    // `${...}` belongs to the shell in this form.
    heredoc_command: $ => seq(
      '<<<',
      repeat(choice(alias($._heredoc_text, $.command_text), alias($._tilde_placeholder, $.placeholder))),
      token.immediate('>>>'),
    ),

    _heredoc_text: _ => prec.right(repeat1(choice(text(/([^~>\\]|\\(.|\n))+/), lone(/[~>]/)))),

    // Braces do not nest: the first `}` that is not escaped ends the command.
    brace_command: $ => seq(
      '{',
      repeat(choice(alias($._brace_text, $.command_text), $.placeholder)),
      token.immediate('}'),
    ),

    _brace_text: _ => prec.right(repeat1(choice(text(/([^~$}\\]|\\(.|\n))+/), lone(/[~$]/)))),

    // Workflows

    workflow_definition: $ => seq('workflow', field('name', $.identifier), field('body', $.workflow_body)),

    workflow_body: $ => block(choice($._shared_section, $.statement)),

    statement: $ => choice($.declaration, $.call_statement, $.scatter_statement, $.conditional_statement),

    block: $ => block($.statement),

    call_statement: $ => seq(
      'call',
      field('target', choice($.identifier, $.qualified_name)),
      optional(seq('as', field('alias', $.identifier))),
      repeat(seq('after', field('after', $.identifier))),
      optional(field('inputs', $.call_inputs)),
    ),

    qualified_name: $ => seq(repeat1(seq(field('namespace', $.identifier), '.')), field('name', $.identifier)),

    call_inputs: $ => seq('{', optional(seq('input', ':', commaSeparated($.call_input))), '}'),

    call_input: $ => seq(field('name', $.identifier), optional(seq('=', field('value', $.expression)))),

    scatter_statement: $ => seq(
      'scatter',
      '(',
      field('variable', $.identifier),
      'in',
      field('collection', $.expression),
      ')',
      field('body', $.block),
    ),

    conditional_statement: $ => seq('if', '(', field('condition', $.expression), ')', field('body', $.block)),

    // Metadata: literal values only, and strings without placeholders.

    meta_section: $ => seq('meta', block($.meta_entry)),

    parameter_meta_section: $ => seq('parameter_meta', block($.meta_entry)),

    meta_entry: $ => entry($.identifier, $.meta_value),

    meta_value: $ => choice(
      $.null,
      $.boolean,
      $._number,
      alias($._plain_string, $.string),
      $.meta_array,
      $.meta_object,
    ),

    meta_array: $ => seq('[', commaSeparated($.meta_value), ']'),

    meta_object: $ => seq('{', commaSeparated($.meta_entry), '}'),

    _number: $ => choice($.integer, $.float, $.signed_number),

    signed_number: $ => seq(field('sign', choice('-', '+')), field('magnitude', choice($.integer, $.float))),

    // Declarations and types

    declaration: $ => seq(field('type', $.type), field('name', $.identifier), '=', field('value', $.expression)),

    _unbound_declaration: $ => seq(field('type', $.type), field('name', $.identifier)),

    type: $ => choice($._required_type, $.optional_type),

    _required_type: $ => choice($.primitive_type, $.array_type, $.map_type, $.pair_type, $.object_type, $._type_name),

    optional_type: $ => seq($._required_type, '?'),

    primitive_type: _ => choice('Boolean', 'Int', 'Float', 'String', 'File'),

    array_type: $ => seq('Array', '[', field('element', $.type), ']', optional(field('nonempty', '+'))),

    map_type: $ => seq('Map', '[', field('key', $.type), ',', field('value', $.type), ']'),

    pair_type: $ => seq('Pair', '[', field('left', $.type), ',', field('right', $.type), ']'),

    object_type: _ => 'Object',

    _type_name: $ => alias($.identifier, $.type_identifier),

    // Expressions

    expression: $ => choice(
      $.identifier,
      $.none,
      $.boolean,
      $.integer,
      $.float,
      $.string,
      $.array_literal,
      $.pair_literal,
      $.map_literal,
      $.object_literal,
      $.struct_literal,
      $.parenthesized_expression,
      $.function_call,
      $.member_expression,
      $.index_expression,
      $.unary_expression,
      $.binary_expression,
      $.if_expression,
    ),

    array_literal: $ => seq('[', commaSeparated($.expression), ']'),

    pair_literal: $ => seq('(', field('left', $.expression), ',', field('right', $.expression), ')'),

    map_literal: $ => seq('{', commaSeparated($.map_entry), '}'),

    map_entry: $ => entry($.expression, $.expression),

    object_literal: $ => seq('object', '{', commaSeparated($.member), '}'),

    struct_literal: $ => seq(field('type', $._type_name), '{', commaSeparated($.member), '}'),

    member: $ => entry(choice($.identifier, alias($._plain_string, $.string)), $.expression),

    parenthesized_expression: $ => seq('(', $.expression, ')'),

    function_call: $ => seq(field('function', $.identifier), field('arguments', $.arguments)),

    arguments: $ => seq('(', commaSeparated($.expression), ')'),

    member_expression: $ => prec(
      PRECEDENCE.access,
      seq(field('object', $.expression), '.', field('member', $.identifier)),
    ),

    index_expression: $ => prec(
      PRECEDENCE.access,
      seq(field('collection', $.expression), '[', field('index', $.expression), ']'),
    ),

    unary_expression: $ => prec(
      PRECEDENCE.unary,
      seq(field('operator', choice('!', '-', '+')), field('operand', $.expression)),
    ),

    binary_expression: $ => choice(
      ...BINARY_OPERATORS.map(([precedence, operator]) => prec.left(
        precedence,
        seq(field('left', $.expression), field('operator', operator), field('right', $.expression)),
      )),
    ),

    if_expression: $ => prec(PRECEDENCE.if, seq(
      'if',
      field('condition', $.expression),
      'then',
      field('consequence', $.expression),
      'else',
      field('alternative', $.expression),
    )),

    // Strings and placeholders

    string: $ => choice(
      quoted('"', alias($._double_quoted_text, $.string_content), $.escape_sequence, $.placeholder),
      quoted('\'', alias($._single_quoted_text, $.string_content), $.escape_sequence, $.placeholder),
    ),

    _double_quoted_text: _ => prec.right(repeat1(choice(text(/[^"~$\\\n]+/), lone(/[~$]/)))),

    _single_quoted_text: _ => prec.right(repeat1(choice(text(/[^'~$\\\n]+/), lone(/[~$]/)))),

    _plain_string: $ => choice(
      quoted('"', alias(text(/[^"\\\n]+/), $.string_content), $.escape_sequence),
      quoted('\'', alias(text(/[^'\\\n]+/), $.string_content), $.escape_sequence),
    ),

    escape_sequence: _ => token.immediate(/\\([0-7]{3}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[^\r\n])/),

    placeholder: $ => placeholder($, choice(token.immediate('~{'), token.immediate('${'))),

    _tilde_placeholder: $ => placeholder($, token.immediate('~{')),

    // `sep` and `default` are not keywords, since `sep` is also a function.
    placeholder_option: $ => seq(
      field('name', alias(choice($.identifier, 'true', 'false'), $.option_name)),
      '=',
      field('value', choice($.string, $.boolean, $._number)),
    ),

    // Tokens

    identifier: _ => /[a-zA-Z][a-zA-Z0-9_]*/,

    none: _ => 'None',

    null: _ => 'null',

    boolean: _ => choice('true', 'false'),

    integer: _ => /[1-9][0-9]*|0[xX][0-9a-fA-F]+|0[0-7]*/,

    float: _ => /([0-9]+\.[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+/,

    comment: _ => /#[^\r\n]*/,
  },
});
