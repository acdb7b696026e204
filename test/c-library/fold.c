/* The generated fold, with values on the heap. Under a sanitizer, a value that is lost or freed twice fails. */
#include <assert.h>
#include <stdio.h>

#include "nodes.h"

/* Counts the nodes. It fails at a call, once it has freed the children. */
static bool count(const calculator_site *at, void **result) {
  size_t total = 1;
  for (uint32_t i = 0; i < at->child_count; i++) {
    if (at->children[i].has_value) total += *(size_t *)at->children[i].value;
    free(at->children[i].value);
  }
  if (ts_node_symbol(at->node) == CALCULATOR_KIND_CALL) return calculator_fail(at, at->node, "a call");
  *result = memcpy(malloc(sizeof total), &total, sizeof total);
  return true;
}

static void discard(void *context, void *value) {
  (void)context;
  free(value);
}

/* The count, or else 0 with the offset of the error. */
static size_t fold(const char *text, calculator_actions actions, uint32_t *offset) {
  TSParser *parser = ts_parser_new();
  ts_parser_set_language(parser, tree_sitter_calculator());
  TSTree *tree = ts_parser_parse_string(parser, NULL, text, (uint32_t)strlen(text));
  void *result = NULL;
  calculator_error error;
  actions.discard = discard;
  bool is_ok = calculator_fold(ts_tree_root_node(tree), &actions, NULL, &result, &error);
  size_t total = is_ok ? *(size_t *)result : 0;
  *offset = is_ok ? 0 : ts_node_start_byte(error.node);
  free(result);
  ts_tree_delete(tree);
  ts_parser_delete(parser);
  return total;
}

int main(void) {
  calculator_actions all = {.otherwise = count}, numbers = {.on_number = count};
  uint32_t offset;
  assert(fold("1 + -2 # three", all, &offset) == 5);
  assert(fold("1; 2 * (3 + f(4, 5))", all, &offset) == 0 && offset == 12);
  assert(fold("-(1)", numbers, &offset) == 1);
  assert(fold("1; (2 + 3)", numbers, &offset) == 0 && offset == 4);
  assert(fold("1; (2", all, &offset) == 0 && offset == 5);

  enum { DEPTH = 300000 };
  static char deep[DEPTH + 2];
  memset(deep, '-', DEPTH);
  deep[DEPTH] = '1';
  assert(fold(deep, all, &offset) == DEPTH + 2);
  puts("ok");
}
