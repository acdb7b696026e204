/* Evaluates its arguments with the calculator's grammar, by a fold over the tree. See docs/values.md. */
#include <math.h>
#include <stdio.h>

#define CALCULATOR_VALUE double
#include "nodes.h"

enum { MOST_BINDINGS = 1024, DEEPEST_CALL = 64 };

/* A variable, an argument, or with a `definition` a function. Names point into the text. */
typedef struct {
  const char *name;
  size_t length;
  double value;
  const char *text;
  TSNode definition;
} Binding;

typedef struct {
  const calculator_actions *actions;
  const char *text;
  /* The globals, and then the arguments of each call that is under way. */
  Binding bindings[MOST_BINDINGS];
  size_t count, global_count, first_argument, depth;
  double arguments[MOST_BINDINGS];
} Calculator;

static Binding named(const char *text, TSNode name) {
  uint32_t start = ts_node_start_byte(name);
  return (Binding){.name = text + start, .length = ts_node_end_byte(name) - start};
}

static bool is_called(Binding binding, const char *name, size_t length) {
  return binding.length == length && memcmp(binding.name, name, length) == 0;
}

static const Binding *find(const Calculator *self, Binding name, bool is_function) {
  for (size_t i = self->count; i-- > 0;) {
    const Binding *binding = &self->bindings[i];
    bool is_visible = i < self->global_count || i >= self->first_argument;
    if (is_visible && (binding->text != NULL) == is_function && is_called(*binding, name.name, name.length)) return binding;
  }
  return NULL;
}

static bool add(const calculator_site *at, Binding binding) {
  Calculator *self = at->context;
  if (self->count == MOST_BINDINGS) return calculator_fail(at, at->node, "there are too many names");
  self->bindings[self->count++] = binding;
  if (self->depth == 0) self->global_count = self->count;
  return true;
}

static bool finite_result(const calculator_site *at, double value, double *result) {
  *result = value;
  return isfinite(value) || calculator_fail(at, at->node, "the result is not a finite number");
}

/* Names are not looked up, and a function's body waits for a call. */
static bool enter(void *context, TSNode node, TSFieldId field) {
  (void)context, (void)node;
  return field != CALCULATOR_FIELD_NAME && field != CALCULATOR_FIELD_FUNCTION &&
         field != CALCULATOR_FIELD_PARAMETERS && field != CALCULATOR_FIELD_BODY;
}

static bool program(const calculator_site *at, double *result) {
  for (uint32_t i = 0; i < at->child_count; i++) {
    const calculator_child *child = &at->children[i];
    if (calculator_is_expression(ts_node_symbol(child->node))) printf("%.15g\n", child->value + 0.0);
  }
  *result = 0;
  return true;
}

static bool assignment(const calculator_site *at, double *result) {
  const Calculator *self = at->context;
  Binding binding = named(self->text, calculator_field(at, CALCULATOR_FIELD_NAME)->node);
  *result = binding.value = calculator_field(at, CALCULATOR_FIELD_VALUE)->value;
  return add(at, binding);
}

static bool function_definition(const calculator_site *at, double *result) {
  const Calculator *self = at->context;
  Binding binding = named(self->text, calculator_field(at, CALCULATOR_FIELD_NAME)->node);
  binding.text = self->text;
  binding.definition = at->node;
  *result = 0;
  return add(at, binding);
}

static bool identifier(const calculator_site *at, double *result) {
  const Calculator *self = at->context;
  const Binding *binding = find(self, named(self->text, at->node), false);
  if (!binding) return calculator_fail(at, at->node, "this name has no value");
  *result = binding->value;
  return true;
}

static bool number(const calculator_site *at, double *result) {
  const Calculator *self = at->context;
  return finite_result(at, strtod(self->text + ts_node_start_byte(at->node), NULL), result);
}

static bool unary_expression(const calculator_site *at, double *result) {
  double operand = calculator_field(at, CALCULATOR_FIELD_OPERAND)->value;
  TSSymbol sign = ts_node_symbol(calculator_field(at, CALCULATOR_FIELD_OPERATOR)->node);
  *result = sign == CALCULATOR_TOKEN_DASH ? -operand : operand;
  return true;
}

static bool binary_expression(const calculator_site *at, double *result) {
  const calculator_child *right = calculator_field(at, CALCULATOR_FIELD_RIGHT);
  double a = calculator_field(at, CALCULATOR_FIELD_LEFT)->value, b = right->value;
  TSSymbol sign = ts_node_symbol(calculator_field(at, CALCULATOR_FIELD_OPERATOR)->node);
  switch (sign) {
    case CALCULATOR_TOKEN_PLUS: return finite_result(at, a + b, result);
    case CALCULATOR_TOKEN_DASH: return finite_result(at, a - b, result);
    case CALCULATOR_TOKEN_STAR: return finite_result(at, a * b, result);
    case CALCULATOR_TOKEN_CARET: return finite_result(at, pow(a, b), result);
    default:
      if (b == 0) return calculator_fail(at, right->node, "division by zero");
      return finite_result(at, sign == CALCULATOR_TOKEN_SLASH ? a / b : fmod(a, b), result);
  }
}

/* Binds the arguments, and folds the body in the text that defined it. */
static bool apply(const calculator_site *at, Binding function, const double *arguments, double *result) {
  Calculator *self = at->context;
  if (self->depth == DEEPEST_CALL) return calculator_fail(at, at->node, "the calls nest too deeply");
  TSNode parameters = ts_node_child_by_field_id(function.definition, CALCULATOR_FIELD_PARAMETERS);
  const char *text = self->text;
  size_t count = self->count, first_argument = self->first_argument;
  self->depth++, self->first_argument = count, self->text = function.text;
  bool is_ok = true;
  for (uint32_t i = 0; is_ok && i < ts_node_named_child_count(parameters); i++) {
    Binding binding = named(function.text, ts_node_named_child(parameters, i));
    binding.value = arguments[i];
    is_ok = add(at, binding);
  }
  TSNode body = ts_node_child_by_field_id(function.definition, CALCULATOR_FIELD_BODY);
  is_ok = is_ok && calculator_fold(body, self->actions, self, result, at->error);
  self->depth--, self->count = count, self->first_argument = first_argument, self->text = text;
  return is_ok || calculator_fail(at, at->node, at->error->message);
}

static bool call(const calculator_site *at, double *result) {
  Calculator *self = at->context;
  /* The list is the last child to be evaluated, so its values are still there. */
  const double *arguments = self->arguments;
  uint32_t count = (uint32_t)calculator_field(at, CALCULATOR_FIELD_ARGUMENTS)->value;
  Binding name = named(self->text, calculator_field(at, CALCULATOR_FIELD_FUNCTION)->node);
  const Binding *function = find(self, name, true);
  if (function) {
    TSNode parameters = ts_node_child_by_field_id(function->definition, CALCULATOR_FIELD_PARAMETERS);
    if (ts_node_named_child_count(parameters) == count) return apply(at, *function, arguments, result);
  } else if (count == 1) {
    if (is_called(name, "abs", 3)) return finite_result(at, fabs(arguments[0]), result);
    if (is_called(name, "round", 5)) return finite_result(at, round(arguments[0]), result);
    if (is_called(name, "sqrt", 4)) return finite_result(at, sqrt(arguments[0]), result);
  }
  return calculator_fail(at, at->node, "no such function takes these arguments");
}

/* Leaves the values for `call`, and has their number as its own. */
static bool arguments(const calculator_site *at, double *result) {
  Calculator *self = at->context;
  uint32_t count = 0;
  for (uint32_t i = 0; i < at->child_count; i++) {
    if (!at->children[i].has_value) continue;
    if (count == MOST_BINDINGS) return calculator_fail(at, at->node, "there are too many arguments");
    self->arguments[count++] = at->children[i].value;
  }
  *result = count;
  return true;
}

/* A parenthesized expression needs no action: it has the value of its one child. */
static const calculator_actions ACTIONS = {
  .on_arguments = arguments,
  .on_assignment = assignment,
  .on_binary_expression = binary_expression,
  .on_call = call,
  .on_function_definition = function_definition,
  .on_identifier = identifier,
  .on_number = number,
  .on_program = program,
  .on_unary_expression = unary_expression,
  .enter = enter,
};

int main(int argc, char **argv) {
  static Calculator calculator = {.actions = &ACTIONS};
  TSParser *parser = ts_parser_new();
  /* Functions refer to the trees that define them, so all are kept. */
  TSTree **trees = calloc((size_t)argc, sizeof *trees);
  if (!trees || !ts_parser_set_language(parser, tree_sitter_calculator())) return 1;
  int status = 0;
  for (int i = 1; i < argc; i++) {
    calculator.text = argv[i];
    trees[i] = ts_parser_parse_string(parser, NULL, argv[i], (uint32_t)strlen(argv[i]));
    calculator_error error;
    if (!calculator_fold(ts_tree_root_node(trees[i]), &ACTIONS, &calculator, NULL, &error)) {
      TSPoint point = ts_node_start_point(error.node);
      fprintf(stderr, "%u:%u: %s\n", point.row + 1, point.column + 1, error.message);
      status = 1;
    }
  }
  for (int i = 1; i < argc; i++) ts_tree_delete(trees[i]);
  free(trees);
  ts_parser_delete(parser);
  return status;
}
