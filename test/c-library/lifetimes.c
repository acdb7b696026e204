/* What only our library promises, or what a comparison cannot show.
 *
 * usage: lifetimes JSON_LIBRARY FIRST_LIBRARY SECOND_LIBRARY
 * The last two are the grammar `word`, whose letter is "a" in the first and "b" in the second. */
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <tree_sitter/api.h>

#include "support.h"

static const TSLanguage *json;

static size_t heap_in_use(void) {
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

static TSParser *parser_for(const TSLanguage *language) {
  TSParser *parser = ts_parser_new();
  assert(ts_parser_set_language(parser, language));
  return parser;
}

static Text long_array(void) {
  Text text = {strdup("[0]"), 3};
  for (int i = 0; i < 3000; i++) insert(&text, 1, "{\"a\": [1, 2]}, ");
  return text;
}

/* A rebuilt parser, loaded where the old one was, is not run with the old one's tables. */
static void reloading(char **paths) {
  TSParser *kept = ts_parser_new();
  const TSLanguage *previous = NULL;
  int same_places = 0;
  for (int round = 0; round < 6; round++) {
    void *library;
    const TSLanguage *language = load_language(paths[round % 2], "tree_sitter_word", &library);
    same_places += language == previous;
    previous = language;
    TSParser *parsers[] = {parser_for(language), kept};
    assert(ts_parser_set_language(kept, language));
    for (int i = 0; i < 4; i++) {
      TSTree *tree = ts_parser_parse_string(parsers[i / 2], NULL, &"ab"[i % 2], 1);
      assert(ts_node_has_error(ts_tree_root_node(tree)) == (i % 2 != round % 2));
      ts_tree_delete(tree);
    }
    ts_parser_delete(parsers[0]);
    dlclose(library);
  }
  assert(same_places > 0);
  ts_parser_delete(kept);
}

/* Only the first parser pays for the language's tables, even if it is gone before the next. */
static void parsers_share_their_tables(void) {
  size_t costs[2];
  for (int i = 0; i < 2; i++) {
    TSParser *parser = ts_parser_new();
    size_t before = heap_in_use();
    assert(ts_parser_set_language(parser, json));
    costs[i] = heap_in_use() > before ? heap_in_use() - before : 0;
    ts_parser_delete(parser);
  }
  assert(costs[1] < costs[0] / 2);
}

/* Types and deletes a digit, reading a node each time, and reparses at every `period`th edit. */
static void editing_does_not_grow(int period) {
  Text text = long_array();
  TSParser *parser = parser_for(json);
  TSTree *tree = ts_parser_parse_string(parser, NULL, text.bytes, text.length);
  size_t settled = 0;
  for (int round = 1; round <= 10000; round++) {
    uint32_t at = 1 + round % 1000 * 45 + 8;
    TSPoint start = {0, at}, end = {0, at + 1};
    assert(text.bytes[at - 1] == '1');
    TSNode number = ts_node_descendant_for_byte_range(ts_tree_root_node(tree), at - 1, at);
    ts_tree_edit(tree, &(TSInputEdit){at, at, at + 1, start, start, end});
    assert(ts_node_end_byte(number) == at + 1 && ts_node_has_changes(number));
    ts_tree_edit(tree, &(TSInputEdit){at, at + 1, at, start, end, start});
    if (round % period == 0) {
      TSTree *next = ts_parser_parse_string(parser, tree, text.bytes, text.length);
      ts_tree_delete(tree);
      tree = next;
    }
    if (round == 2000) settled = heap_in_use();
  }
  assert(heap_in_use() < settled + settled / 4);
  ts_tree_delete(tree), ts_parser_delete(parser), free(text.bytes);
}

static void a_reused_node_keeps_its_id(void) {
  Text text = long_array();
  TSParser *parser = parser_for(json);
  TSTree *old = ts_parser_parse_string(parser, NULL, text.bytes, text.length);
  const void *id = ts_node_named_child(ts_node_child(ts_tree_root_node(old), 0), 1500).id;
  TSInputEdit edit = insert(&text, 1, " ");
  ts_tree_edit(old, &edit);
  TSTree *tree = ts_parser_parse_string(parser, old, text.bytes, text.length);
  ts_tree_delete(old);
  assert(id && ts_node_named_child(ts_node_child(ts_tree_root_node(tree), 0), 1500).id == id);
  ts_tree_delete(tree), ts_parser_delete(parser), free(text.bytes);
}

static void *walk_and_parse(void *tree) {
  TSNode root = ts_tree_root_node(tree);
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  uint32_t count = 1;
  while (step(&cursor)) count += ts_node_type(ts_tree_cursor_current_node(&cursor)) != NULL;
  assert(count == ts_node_descendant_count(root));
  ts_tree_cursor_delete(&cursor);
  for (int i = 0; i < 1000; i++) {
    TSParser *parser = parser_for(json);
    ts_tree_delete(ts_parser_parse_string(parser, NULL, "[1]", 3));
    ts_parser_delete(parser);
  }
  return NULL;
}

static void threads_share_an_edited_tree(void) {
  Text text = long_array();
  TSParser *parser = parser_for(json);
  TSTree *tree = ts_parser_parse_string(parser, NULL, text.bytes, text.length);
  TSInputEdit edit = insert(&text, 1, " ");
  ts_tree_edit(tree, &edit);
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) assert(!pthread_create(&threads[i], NULL, walk_and_parse, tree));
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
  ts_tree_delete(tree), ts_parser_delete(parser), free(text.bytes);
}

static void refusals(void) {
  TSWasmError error;
  assert(!ts_wasm_store_new(NULL, &error) && error.kind && strstr(error.message, "Wasm"));
  free(error.message);
  assert(!ts_wasm_store_load_language(NULL, "a", "", 0, &error) && error.kind);
  free(error.message);
  assert(ts_wasm_store_language_count(NULL) == 0);

  TSNode none = {0};
  assert(!ts_node_type(none) && !ts_node_string(none) && ts_node_is_null(ts_node_parent(none)));
  TSTreeCursor cursor = ts_tree_cursor_new(none);
  assert(!step(&cursor) && ts_node_is_null(ts_tree_cursor_current_node(&cursor)));

  TSQueryCursor *not_started = ts_query_cursor_new();
  assert(!ts_query_cursor_next_match(not_started, &(TSQueryMatch){0}));
  ts_query_cursor_delete(not_started);

  uint32_t offset;
  TSQueryError kind;
  const char *source = "((_) @a (#eq? @a \"caf\xE9\"))";
  TSQuery *query = ts_query_new(json, source, strlen(source), &offset, &kind);
  assert(query && strcmp(ts_query_string_value_for_id(query, 1, &offset), "caf\xE9") == 0);
  assert(!ts_query_capture_name_for_id(query, 1, &offset) && !ts_query_is_pattern_rooted(query, 1));
  ts_query_delete(query);
  assert(ts_language_version(json) == ts_language_abi_version(json));
}

static void repairing(void) {
  TSParser *parser = parser_for(json);
  for (int round = 0; round < 3; round++) {
    bool repair = round == 1;
    if (round > 0) tw_parser_set_repair(parser, repair);
    TSTree *tree = ts_parser_parse_string(parser, NULL, "[[1", 3);
    char *sexp = ts_node_string(ts_tree_root_node(tree));
    const char *repaired = "(document (array (array (number) (MISSING \"]\")) (MISSING \"]\")))";
    assert((strcmp(sexp, repaired) == 0) == repair);
    free(sexp);
    ts_tree_delete(tree);
  }
  ts_parser_delete(parser);
}

static void diagnosing(void) {
  TSParser *parser = parser_for(json);
  const char *text = "[1 2]\n{\"a\" 3}";
  TSTree *tree = ts_parser_parse_string(parser, NULL, text, strlen(text));
  uint32_t count;
  for (uint32_t most = 0; most < 4; most++) {
    TWDiagnostics *all = tw_parser_diagnose(parser, tree, text, strlen(text), TSInputEncodingUTF8, most);
    const TWDiagnostic *error = tw_diagnostics_list(all, &count);
    assert(count == (most < 2 ? most : 2));
    if (count > 0) {
      assert(strcmp(error->message, "expected `,` or `]`, found `2`") == 0 && error->range.start_byte == 3);
      assert(strcmp(error->construct, "array") == 0 && error->construct_range.end_byte == 5);
      assert(error->expected_count == 2 && strchr(",]", *ts_language_symbol_name(json, error->expected[1])));
      const TWRepair *best = error->repairs;
      assert(error->repair_count > 1 && strcmp(best->message, "insert `,`") == 0 && best->edit_count == 1);
      assert(best->edits->range.start_byte == 2 && best->edits->range.end_byte == 2 && strcmp(best->edits->text, ",") == 0);
    }
    assert(count < 2 || error[1].range.start_point.row == 1);
    tw_diagnostics_delete(all);
  }
  assert(!tw_diagnostics_list(tw_parser_diagnose(parser, tree, text, 1, TSInputEncodingCustom, 1), &count) && count == 0);
  ts_tree_delete(tree);
  ts_parser_delete(parser);
}

/* In `word`, the plain "*" is always aliased, and its immediate twin never is. */
static void a_token_does_not_take_the_alias_of_its_twin(const char *path) {
  void *library;
  TSParser *parser = parser_for(load_language(path, "tree_sitter_word", &library));
  TSTree *tree = ts_parser_parse_string(parser, NULL, "(*", 2);
  assert(strcmp(ts_node_type(ts_node_child(ts_tree_root_node(tree), 1)), "*") == 0);
  ts_tree_delete(tree);
  ts_parser_delete(parser);
}

int main(int count, char **arguments) {
  assert(count == 4);
  void *library;
  json = load_language(arguments[1], "tree_sitter_json", &library);
  parsers_share_their_tables();
  reloading(arguments + 2);
  editing_does_not_grow(1);
  editing_does_not_grow(1000000);
  a_reused_node_keeps_its_id();
  threads_share_an_edited_tree();
  refusals();
  repairing();
  diagnosing();
  a_token_does_not_take_the_alias_of_its_twin(arguments[2]);
}
