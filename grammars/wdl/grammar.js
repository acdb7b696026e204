// The Workflow Description Language, after the OpenWDL specifications: draft-2, 1.0, 1.1 and 1.2.
//
// What a specification leaves to a checker is accepted here: the syntax of a later version, a repeated
// section, an unknown escape or placeholder option, a keyword as a name where it is unambiguous.
//
// A document without a `version` is draft-2, which reads the same text in another way: `${` begins
// a placeholder in every command, and `~{` never does. A parser remembers the version only through
// the rules that it is in. So each rule that can hold a placeholder has a copy for draft-2, under
// the same name in the tree. A supertype cannot be copied: a query for `(expression)`, `(statement)`
// or `(definition)` matches only from 1.0 on.

const PRECEDENCE = {
  if: 0,
  or: 1,
  and: 2,
  equality: 3,
  comparison: 4,
  sum: 5,
  product: 6,
  power: 7,
  unary: 8,
  access: 9,
};

const BINARY_OPERATORS = [
  [PRECEDENCE.or, '||'],
  [PRECEDENCE.and, '&&'],
  [PRECEDENCE.equality, choice('==', '!=')],
  [PRECEDENCE.comparison, choice('<', '<=', '>', '>=')],
  [PRECEDENCE.sum, choice('+', '-')],
  [PRECEDENCE.product, choice('*', '/', '%')],
  [PRECEDENCE.power, '**'],
];

const block = rule => seq('{', repeat(rule), '}');

const commaSeparated = rule => optional(seq(rule, repeat(seq(',', rule)), optional(',')));

// The specification has commas between the entries of an object and none in a section. miniwdl
// accepts either in both, and so documents have either.
const entries = rule => block(seq(rule, optional(',')));

const entry = (key, value) => seq(field('key', key), ':', field('value', value));

// `alias(rule, $[kind])` would not do, since draft-2's `$` gives aliases.
const named = (kind, rule) => alias(rule, sym(kind));

// Text inside quotes or a command. Its precedence keeps white space and `#` from being taken
// for extras.
const text = pattern => token.immediate(prec(1, pattern));

// A character that is text unless it begins a longer delimiter, such as `~{` or `>>>`. It has no
// precedence, so the longer token wins; that stands in for the lookahead that a lexer lacks.
const lone = pattern => token.immediate(pattern);

// All the text up to the next delimiter, as one node.
const run = (pattern, loneCharacter) => prec.right(repeat1(choice(text(pattern), lone(loneCharacter))));

const delimited = (open, close, ...parts) => seq(open, repeat(choice(...parts)), token.immediate(close));

const placeholder = ($, ...openers) => seq(
  choice(...openers.map(token.immediate)),
  repeat(field('option', $.placeholder_option)),
  field('value', $.expression),
  '}',
);

// `sep` and `default` are not keywords, since `sep` is also a function.
const option = ($, value) => seq(
  field('name', named('option_name', choice($.identifier, 'true', 'false'))),
  '=',
  field('value', value),
);

const typedName = ($, type = choice($.type, $._keyword_as_type)) => seq(
  field('type', type),
  field('name', $.identifier),
);

const initializer = $ => seq('=', field('value', $.expression));

const env = ($, value) => seq(field('modifier', 'env'), typedName($, $.type), value);

const versionLine = number => seq('version', field('number', named('version_number', number)));

// The rules that can hold a placeholder, as they are from 1.0 on.
const VERSION_1_RULES = {
  definition: $ => choice($.struct_definition, $.task_definition, $.workflow_definition),

  // Tasks

  task_definition: $ => seq('task', field('name', $.identifier), field('body', $.task_body)),

  task_body: $ => block($._task_element),

  _task_element: $ => choice(
    named('input_section', $._task_input_section),
    $.output_section,
    $._shared_section,
    $.command_section,
    $.runtime_section,
    $.requirements_section,
    $.declaration,
    named('declaration', $._env_declaration),
  ),

  _shared_section: $ => choice($.hints_section, $.meta_section, $.parameter_meta_section),

  input_section: $ => seq('input', block($._input)),

  _task_input_section: $ => seq('input', block($._task_input)),

  _task_input: $ => choice($._input, named('declaration', $._env_input)),

  _input: $ => choice($.declaration, named('declaration', $._unbound_declaration)),

  output_section: $ => seq('output', block($.declaration)),

  runtime_section: $ => seq('runtime', entries($.runtime_attribute)),

  requirements_section: $ => seq('requirements', entries($.runtime_attribute)),

  runtime_attribute: $ => entry($.identifier, $.expression),

  hints_section: $ => seq('hints', entries($.hint)),

  hint: $ => entry(choice($.identifier, $.qualified_name), choice($.expression, $.hints_literal)),

  hints_literal: $ => seq(field('type', choice('hints', 'input', 'output')), entries($.hint)),

  command_section: $ => seq('command', field('body', choice($.heredoc_command, $.brace_command))),

  // `${...}` belongs to the shell in this form.
  heredoc_command: $ => delimited(
    '<<<',
    '>>>',
    named('command_text', $._heredoc_text),
    named('placeholder', $._heredoc_placeholder),
  ),

  _heredoc_text: _ => run(/([^~>\\]|\\(.|\n))+/, /[~>]/),

  // Braces do not nest: the first `}` that is not escaped ends the command.
  brace_command: $ => delimited('{', '}', named('command_text', $._brace_text), $.placeholder),

  _brace_text: _ => run(/([^~$}\\]|\\(.|\n))+/, /[~$]/),

  // Workflows

  workflow_definition: $ => seq('workflow', field('name', $.identifier), field('body', $.workflow_body)),

  workflow_body: $ => block(choice($.input_section, $.output_section, $._shared_section, $.statement)),

  statement: $ => choice($.declaration, $.call_statement, $.scatter_statement, $.conditional_statement),

  block: $ => block($.statement),

  call_statement: $ => seq(
    'call',
    field('target', choice($.identifier, $.qualified_name)),
    optional(seq('as', field('alias', $.identifier))),
    repeat(seq('after', field('after', $.identifier))),
    optional(field('inputs', $.call_inputs)),
  ),

  call_inputs: $ => seq('{', optional(seq('input', ':')), commaSeparated($.call_input), '}'),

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

  // Declarations

  declaration: $ => seq(typedName($), initializer($)),

  _env_declaration: $ => env($, initializer($)),

  _env_input: $ => env($, optional(initializer($))),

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

  member: $ => entry(choice($.identifier, named('string', $._plain_string)), $.expression),

  parenthesized_expression: $ => seq('(', $.expression, ')'),

  function_call: $ => prec(
    PRECEDENCE.access,
    seq(field('function', $.identifier), field('arguments', $.arguments)),
  ),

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
    delimited('"', '"', named('string_content', $._double_quoted_text), $.escape_sequence, $.placeholder),
    delimited('\'', '\'', named('string_content', $._single_quoted_text), $.escape_sequence, $.placeholder),
    delimited('<<<', '>>>', named('string_content', $._multiline_text), $._multiline_escape, $.placeholder),
  ),

  _double_quoted_text: _ => run(/[^"~$\\\n]+/, /[~$]/),

  _single_quoted_text: _ => run(/[^'~$\\\n]+/, /[~$]/),

  _multiline_text: _ => run(/[^~$>\\]+/, /[~$>]/),

  escape_sequence: _ => token.immediate(/\\([0-7]{3}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[^\r\n])/),

  _multiline_escape: $ => choice($.escape_sequence, named('escape_sequence', token.immediate(/\\\r?\n/))),

  placeholder: $ => placeholder($, '~{', '${'),

  _heredoc_placeholder: $ => placeholder($, '~{'),

  placeholder_option: $ => option($, choice($.string, $.boolean, $._number)),
};

// Where draft-2 differs, and what only it has.
const DRAFT_2_RULES = {
  ...VERSION_1_RULES,

  // Inputs are declared in the body.
  task_body: $ => block(choice($._task_element, named('declaration', $._unbound_declaration))),

  statement: $ => choice(
    VERSION_1_RULES.statement($),
    named('declaration', $._unbound_declaration),
    named('while_statement', $._while_statement),
  ),

  _while_statement: $ => seq('while', '(', field('condition', $.expression), ')', field('body', $.block)),

  workflow_body: $ => block(choice(
    $.input_section,
    named('output_section', $._workflow_output_section),
    $._shared_section,
    $.statement,
  )),

  _workflow_output_section: $ => seq('output', block(choice($.declaration, field('reference', $.output_reference)))),

  // A backslash escapes nothing in a command.
  _heredoc_text: _ => run(/[^$>]+/, /[$>]/),

  _brace_text: _ => run(/[^$}]+/, /[$]/),

  _double_quoted_text: _ => run(/[^"$\\\n]+/, /[$]/),

  _single_quoted_text: _ => run(/[^'$\\\n]+/, /[$]/),

  _multiline_text: _ => run(/[^$>\\]+/, /[$>]/),

  escape_sequence: _ => token.immediate(/\\([0-7]{1,3}|x[0-9a-fA-F]+|[uU][0-9a-fA-F]{4}([0-9a-fA-F]{4})?|[^\r\n])/),

  placeholder: $ => placeholder($, '${'),

  _heredoc_placeholder: $ => placeholder($, '${'),

  // In `${sep=" " [a, b]}` the string is the whole value, and not the start of an index expression.
  placeholder_option: $ => option($, choice(prec.dynamic(1, $.string), $.expression)),
};

// The rules that all versions share.
const COMMON_RULES = {
  import: $ => seq(
    'import',
    field('uri', named('string', $._plain_string)),
    optional(seq('as', field('namespace', $.identifier))),
    repeat($.import_alias),
  ),

  import_alias: $ => seq('alias', field('name', $._type_name), 'as', field('alias', $._type_name)),

  struct_definition: $ => seq('struct', field('name', $._type_name), field('body', $.struct_body)),

  struct_body: $ => block(choice(
    named('declaration', $._unbound_declaration),
    $.meta_section,
    $.parameter_meta_section,
  )),

  _unbound_declaration: $ => typedName($),

  qualified_name: $ => seq(repeat1(seq(field('namespace', $.identifier), '.')), field('name', $.identifier)),

  // Draft-2's way to pass on one output of a call, or with `.*` all of them.
  output_reference: $ => seq(
    field('name', $.identifier),
    repeat(seq('.', field('member', $.identifier))),
    optional(seq('.', field('member', $.wildcard))),
  ),

  wildcard: _ => '*',

  // Metadata: literal values only, and strings without placeholders.

  meta_section: $ => seq('meta', entries($.meta_entry)),

  parameter_meta_section: $ => seq('parameter_meta', entries($.meta_entry)),

  meta_entry: $ => entry($.identifier, $.meta_value),

  meta_value: $ => choice(
    $.null,
    $.boolean,
    $._number,
    named('string', $._plain_string),
    $.meta_array,
    $.meta_object,
  ),

  meta_array: $ => seq('[', commaSeparated($.meta_value), ']'),

  meta_object: $ => entries($.meta_entry),

  _number: $ => choice($.integer, $.float, $.signed_number),

  signed_number: $ => seq(field('sign', choice('-', '+')), field('magnitude', choice($.integer, $.float))),

  _plain_string: $ => choice(
    delimited('"', '"', named('string_content', text(/[^"\\\n]+/)), $.escape_sequence),
    delimited('\'', '\'', named('string_content', text(/[^'\\\n]+/)), $.escape_sequence),
    delimited('<<<', '>>>', named('string_content', $._plain_multiline_text), $._multiline_escape),
  ),

  _plain_multiline_text: _ => run(/[^>\\]+/, />/),

  // Types

  type: $ => choice($._required_type, $.optional_type),

  _required_type: $ => choice($.primitive_type, $.array_type, $.map_type, $.pair_type, $.object_type, $._type_name),

  optional_type: $ => seq($._required_type, '?'),

  // `Directory` is not here: before 1.2 it can name a struct, so it is a `type_identifier`.
  primitive_type: _ => choice('Boolean', 'Int', 'Float', 'String', 'File'),

  array_type: $ => seq('Array', '[', field('element', $.type), ']', optional(field('nonempty', '+'))),

  map_type: $ => seq('Map', '[', field('key', $.type), ',', field('value', $.type), ']'),

  pair_type: $ => seq('Pair', '[', field('left', $.type), ',', field('right', $.type), ']'),

  object_type: _ => 'Object',

  _type_name: $ => alias($.identifier, $.type_identifier),

  // In 1.2 these words are keywords where a declaration can begin. Before, they can name a struct.
  // Where a text reads both ways, the keyword wins.
  _keyword_as_type_name: _ => prec.dynamic(-1, named('type_identifier', choice('env', 'hints', 'requirements'))),

  _keyword_as_optional_type: $ => seq($._keyword_as_type_name, '?'),

  _keyword_as_type: $ => choice($._keyword_as_type_name, named('optional_type', $._keyword_as_optional_type)),

  // Tokens

  identifier: _ => /[a-zA-Z][a-zA-Z0-9_]*/,

  none: _ => 'None',

  null: _ => 'null',

  boolean: _ => choice('true', 'false'),

  integer: _ => /[1-9][0-9]*|0[xX][0-9a-fA-F]+|0[0-7]*/,

  float: _ => /([0-9]+\.[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+/,

  comment: _ => /#[^\r\n]*/,
};

// `env a  b env  c d` is three inputs in 1.0 and 1.1, and two with a modifier in 1.2. These rules give
// the older reading of a task that has an input of the type `env`, and later one of that name. Such a
// task is no `(definition)` in a query.
const ENV_STRUCT_RULES = {
  _env_struct_task: $ => seq(
    'task',
    field('name', $.identifier),
    field('body', named('task_body', $._env_struct_body)),
  ),

  _env_struct_body: $ => seq(
    '{',
    repeat($._task_element),
    named('input_section', $._env_struct_inputs),
    repeat($._task_element),
    '}',
  ),

  // The list and each later input count for this reading, more than keywords as types count against it.
  _env_struct_inputs: $ => prec.dynamic(3, seq(
    'input',
    '{',
    repeat($._task_input),
    named('declaration', $._input_of_type_env),
    repeat(named('declaration', $._later_input)),
    named('declaration', $._input_named_env),
    repeat(named('declaration', $._later_input)),
    '}',
  )),

  _later_input: $ => prec.dynamic(2, seq(typedName($), optional(initializer($)))),

  _input_of_type_env: $ => typedName($, named('type_identifier', 'env')),

  _input_named_env: $ => seq(
    field('type', choice($.type, $._keyword_as_type)),
    field('name', named('identifier', 'env')),
  ),
};

const SUPERTYPES = ['definition', 'statement', 'type', 'expression', 'meta_value'];

const isHidden = name => name.startsWith('_') || SUPERTYPES.includes(name);

const draft2Name = name => `${isHidden(name) ? '_' : ''}draft_2_${name.replace(/^_/, '')}`;

// A `$` that gives draft-2's copy of a rule where there is one.
const draft2 = $ => new Proxy({}, {
  get(_, name) {
    if (!(name in DRAFT_2_RULES)) return $[name];
    return isHidden(name) ? $[draft2Name(name)] : named(name, $[draft2Name(name)]);
  },
});

module.exports = grammar({
  name: 'wdl',

  extras: $ => [/[ \t\r\n]/, $.comment],

  word: $ => $.identifier,

  supertypes: $ => SUPERTYPES.map(name => $[name]),

  conflicts: $ => [
    // `env a` declares `a`, unless another name follows.
    ...[$, draft2($)].flatMap($ => [
      [$._keyword_as_type_name, $._env_declaration],
      [$._keyword_as_type_name, $._env_input],
    ]),
    [$._keyword_as_type_name, $._env_input, $._input_of_type_env],
    [$._input_of_type_env, $._type_name],
    // Among draft-2's outputs, `a b` is two references, unless `=` follows.
    [$.output_reference, $._type_name],
    // Nothing stands between the value of a draft-2 option and the placeholder's expression.
    [$._draft_2_expression, $.draft_2_placeholder_option],
    [$._draft_2_expression, $._type_name],
  ],

  rules: {
    document: $ => choice(
      seq($.version, repeat(choice($.import, $.definition))),
      seq(
        named('version', $._version_before_1_2),
        repeat(choice($.import, $.definition, named('task_definition', $._env_struct_task))),
      ),
      seq(optional(named('version', $._draft_2_version)), repeat(choice($.import, draft2($).definition))),
    ),

    version: $ => seq('version', field('number', $.version_number)),

    _draft_2_version: _ => versionLine('draft-2'),

    _version_before_1_2: _ => versionLine(choice('1.0', '1.1')),

    version_number: _ => /[a-zA-Z0-9][a-zA-Z0-9.-]*/,

    ...VERSION_1_RULES,

    ...Object.fromEntries(
      Object.entries(DRAFT_2_RULES).map(([name, rule]) => [draft2Name(name), $ => rule(draft2($))]),
    ),

    ...ENV_STRUCT_RULES,

    ...COMMON_RULES,
  },
});
