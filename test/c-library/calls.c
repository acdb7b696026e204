/* Calls every function of the C API and prints what it answers, so that two libraries can be
 * compared. What the API leaves open (ids, parse states, the wording of logs, the order of captures
 * at one byte, the exact bounds of changed ranges) is checked here for its promises, not printed.
 *
 * usage: calls PARSER_LIBRARY FUNCTION TEXT_FILE QUERY_FILE
 * The text must be valid ASCII source in which a digit can be doubled. */
#define _POSIX_C_SOURCE 200809L
#include <assert.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <tree_sitter/api.h>
#include <unistd.h>

#include "support.h"

extern void *(*ts_current_malloc)(size_t);
extern void *(*ts_current_calloc)(size_t, size_t);
extern void *(*ts_current_realloc)(void *, size_t);
extern void (*ts_current_free)(void *);

#define SHOW(value) printf("%s = %lld\n", #value, (long long)(value))
#define NODE(call) (printf("%s = ", #call), print_node(call), puts(""))
#define NAME(call) printf("%s = %s\n", #call, or_none(call))

static const TSLanguage *language;
static Text text, patterns;

/* Each block has a hidden header, so mixing these with the C library's functions would be caught. */
enum { HEADER = 16 };
static void *own_realloc(void *old, size_t size) {
  return (char *)realloc(old ? (char *)old - HEADER : NULL, size + HEADER) + HEADER;
}
static void *own_malloc(size_t size) { return own_realloc(NULL, size); }
static void *own_calloc(size_t count, size_t size) { return memset(own_malloc(count * size), 0, count * size); }
static void own_free(void *block) { free(block ? (char *)block - HEADER : NULL); }

static const char *or_none(const char *name) { return name ? name : "(none)"; }

static void print_range(TSRange range) {
  printf("%u-%u %u:%u-%u:%u", range.start_byte, range.end_byte, range.start_point.row,
         range.start_point.column, range.end_point.row, range.end_point.column);
}

static TSRange range_of(TSNode node) {
  return (TSRange){ts_node_start_point(node), ts_node_end_point(node), ts_node_start_byte(node), ts_node_end_byte(node)};
}

static void print_node(TSNode node) {
  assert(ts_node_is_null(node) == !node.id);
  printf("%s ", node.id ? ts_node_type(node) : "(null)");
  if (node.id) print_range(range_of(node));
}

static void print_tree(const char *title, TSNode root) {
  char *sexp = ts_node_string(root);
  printf("== %s\n%s\n", title, sexp);
  own_free(sexp);
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  do NODE(ts_tree_cursor_current_node(&cursor));
  while (step(&cursor));
  ts_tree_cursor_delete(&cursor);
}

static void print_and_delete(const char *title, TSTree *tree) {
  print_tree(title, ts_tree_root_node(tree));
  ts_tree_delete(tree);
}

static void layouts(void) {
#define LAYOUT(type, ...) \
  do { \
    typedef type T; \
    size_t offsets[] = {__VA_ARGS__}; \
    printf("%s: %zu bytes,", #type, sizeof(T)); \
    for (size_t i = 0; i < sizeof offsets / sizeof *offsets; i++) printf(" %zu", offsets[i]); \
    puts(""); \
  } while (0)
#define AT(member) offsetof(T, member)
  LAYOUT(TSRange, AT(start_point.row), AT(start_point.column), AT(end_point), AT(start_byte), AT(end_byte));
  LAYOUT(TSInputEdit, AT(start_byte), AT(old_end_byte), AT(new_end_byte), AT(start_point), AT(old_end_point), AT(new_end_point));
  LAYOUT(TSInput, AT(payload), AT(read), AT(encoding), AT(decode));
  LAYOUT(TSParseState, AT(payload), AT(current_byte_offset), AT(has_error));
  LAYOUT(TSParseOptions, AT(payload), AT(progress_callback));
  LAYOUT(TSLogger, AT(payload), AT(log));
  LAYOUT(TSNode, AT(context), AT(id), AT(tree));
  LAYOUT(TSTreeCursor, AT(tree), AT(id), AT(context));
  LAYOUT(TSQueryCapture, AT(node), AT(index));
  LAYOUT(TSQueryMatch, AT(id), AT(pattern_index), AT(capture_count), AT(captures));
  LAYOUT(TSQueryPredicateStep, AT(type), AT(value_id));
  LAYOUT(TSQueryCursorState, AT(payload), AT(current_byte_offset));
  LAYOUT(TSQueryCursorOptions, AT(payload), AT(progress_callback));
  LAYOUT(TSLanguageMetadata, AT(major_version), AT(minor_version), AT(patch_version));
  LAYOUT(TSWasmError, AT(kind), AT(message));
  LAYOUT(TSInputEncoding, TSInputEncodingUTF8, TSInputEncodingUTF16LE, TSInputEncodingUTF16BE, TSInputEncodingCustom);
  LAYOUT(TSSymbolType, TSSymbolTypeRegular, TSSymbolTypeAnonymous, TSSymbolTypeSupertype, TSSymbolTypeAuxiliary);
  LAYOUT(TSLogType, TSLogTypeParse, TSLogTypeLex);
  LAYOUT(TSQuantifier, TSQuantifierZero, TSQuantifierZeroOrOne, TSQuantifierZeroOrMore, TSQuantifierOne, TSQuantifierOneOrMore);
  LAYOUT(TSQueryPredicateStepType, TSQueryPredicateStepTypeDone, TSQueryPredicateStepTypeCapture, TSQueryPredicateStepTypeString);
  LAYOUT(TSQueryError, TSQueryErrorNone, TSQueryErrorSyntax, TSQueryErrorNodeType, TSQueryErrorField,
         TSQueryErrorCapture, TSQueryErrorStructure, TSQueryErrorLanguage);
  SHOW(TREE_SITTER_LANGUAGE_VERSION);
  SHOW(TREE_SITTER_MIN_COMPATIBLE_LANGUAGE_VERSION);
}

static void languages(void) {
  assert(ts_language_copy(language) == language);
  ts_language_delete(language);
  SHOW(ts_language_abi_version(language));
  SHOW(ts_language_is_parseable(language));
  SHOW(ts_language_is_parseable(NULL));
  SHOW(ts_language_is_wasm(language));
  NAME(ts_language_name(language));
  const TSLanguageMetadata *version = ts_language_metadata(language);
  if (version) printf("%u.%u.%u\n", version->major_version, version->minor_version, version->patch_version);

  uint32_t symbols = ts_language_symbol_count(language), count;
  for (uint32_t i = 0; i < symbols + 2; i++) {
    TSSymbol symbol = (TSSymbol)(i - 2); /* The two error symbols come first. */
    const char *name = ts_language_symbol_name(language, symbol);
    printf("symbol %u %s %d %u %u", symbol, name, ts_language_symbol_type(language, symbol),
           ts_language_symbol_for_name(language, name, strlen(name), true),
           ts_language_symbol_for_name(language, name, strlen(name), false));
    const TSSymbol *subtypes = ts_language_subtypes(language, symbol, &count);
    while (count--) printf(" %u", *subtypes++);
    puts("");
  }
  NAME(ts_language_symbol_name(language, symbols));
  for (const TSSymbol *supertypes = ts_language_supertypes(language, &count); count--;) SHOW(*supertypes++);
  for (uint32_t field = 0; field <= ts_language_field_count(language) + 1; field++) {
    const char *name = or_none(ts_language_field_name_for_id(language, field));
    printf("field %u %s %u\n", field, name, ts_language_field_id_for_name(language, name, strlen(name)));
  }

  uint32_t states = ts_language_state_count(language);
  SHOW(ts_lookahead_iterator_new(language, states) == NULL);
  TSLookaheadIterator *iterator = ts_lookahead_iterator_new(language, 0);
  assert(ts_lookahead_iterator_language(iterator) == language);
  for (TSStateId state = 0; state < states; state += 1 + states / 200) {
    assert(state % 2 ? ts_lookahead_iterator_reset_state(iterator, state)
                     : ts_lookahead_iterator_reset(iterator, language, state));
    bool *listed = calloc(symbols, sizeof *listed);
    while (ts_lookahead_iterator_next(iterator)) {
      TSSymbol symbol = ts_lookahead_iterator_current_symbol(iterator);
      assert(ts_lookahead_iterator_current_symbol_name(iterator) == ts_language_symbol_name(language, symbol));
      listed[symbol] = true;
    }
    printf("state %u", state);
    for (TSSymbol symbol = 0; symbol < symbols; symbol++) {
      TSStateId next = ts_language_next_state(language, state, symbol);
      if (next || listed[symbol]) printf(" %u%c%u", symbol, listed[symbol] ? '>' : '?', next);
    }
    puts("");
    free(listed);
  }
  SHOW(ts_lookahead_iterator_reset_state(iterator, states));
  SHOW(ts_lookahead_iterator_reset(iterator, language, states));
  ts_lookahead_iterator_delete(iterator);
}

static void describe(TSNode node, TSNode root) {
  assert(node.tree == root.tree && ts_node_language(node) == language);
  NODE(node);
  printf("%u %s %u, flags %d%d%d%d%d%d, counts %u %u %u\n", ts_node_symbol(node), ts_node_grammar_type(node),
         ts_node_grammar_symbol(node), ts_node_is_named(node), ts_node_is_extra(node), ts_node_is_missing(node),
         ts_node_is_error(node), ts_node_has_error(node), ts_node_has_changes(node), ts_node_child_count(node),
         ts_node_named_child_count(node), ts_node_descendant_count(node));
  TSStateId state = ts_node_parse_state(node);
  if (state != UINT16_MAX)
    assert(ts_node_next_parse_state(node) == ts_language_next_state(language, state, ts_node_grammar_symbol(node)));
  NODE(ts_node_parent(node));
  NODE(ts_node_next_sibling(node));
  NODE(ts_node_prev_sibling(node));
  NODE(ts_node_next_named_sibling(node));
  NODE(ts_node_prev_named_sibling(node));
  NODE(ts_node_child_with_descendant(root, node));
  for (uint32_t i = 0; i <= ts_node_child_count(node); i++) NODE(ts_node_child(node, i));
  for (uint32_t i = 0; i <= ts_node_named_child_count(node); i++) NODE(ts_node_named_child(node, i));
  for (uint32_t i = 0; i < ts_node_child_count(node); i++) NAME(ts_node_field_name_for_child(node, i));
  for (uint32_t i = 0; i < ts_node_named_child_count(node); i++) {
    const char *name = ts_node_field_name_for_named_child(node, i);
    if (!name) continue;
    TSNode child = ts_node_child_by_field_name(node, name, strlen(name));
    assert(ts_node_eq(child, ts_node_child_by_field_id(node, ts_language_field_id_for_name(language, name, strlen(name)))));
    printf("%u %s: ", i, name), NODE(child);
  }
  NODE(ts_node_child_by_field_name(node, "", 0));
  TSRange at = range_of(node);
  uint32_t middle = (at.start_byte + at.end_byte) / 2;
  NODE(ts_node_first_child_for_byte(node, middle));
  NODE(ts_node_first_named_child_for_byte(node, middle));
  NODE(ts_node_descendant_for_byte_range(root, middle, at.end_byte));
  NODE(ts_node_named_descendant_for_byte_range(root, at.start_byte, middle));
  NODE(ts_node_descendant_for_point_range(root, at.start_point, at.end_point));
  NODE(ts_node_named_descendant_for_point_range(root, at.end_point, at.end_point));
}

static void print_cursor(const TSTreeCursor *cursor) {
  printf("cursor %u %u %u %s ", ts_tree_cursor_current_depth(cursor), ts_tree_cursor_current_descendant_index(cursor),
         ts_tree_cursor_current_field_id(cursor), or_none(ts_tree_cursor_current_field_name(cursor)));
  NODE(ts_tree_cursor_current_node(cursor));
}

static void nodes_and_cursors(const TSTree *tree) {
  TSNode root = ts_tree_root_node(tree);
  assert(root.tree == tree && ts_tree_language(tree) == language);
  TSTreeCursor cursor = ts_tree_cursor_new(root), other = {0};
  do {
    TSNode node = ts_tree_cursor_current_node(&cursor);
    describe(node, root);
    print_cursor(&cursor);
#define MOVE(call) (ts_tree_cursor_reset_to(&other, &cursor), SHOW(call), print_cursor(&other))
    MOVE(ts_tree_cursor_goto_last_child(&other));
    /* Going back from an extra, Tree-sitter reports a wrong field, so only the node is printed. */
    ts_tree_cursor_reset_to(&other, &cursor);
    SHOW(ts_tree_cursor_goto_previous_sibling(&other));
    NODE(ts_tree_cursor_current_node(&other));
    MOVE(ts_tree_cursor_goto_first_child_for_byte(&other, ts_node_start_byte(node) + 3));
    MOVE(ts_tree_cursor_goto_first_child_for_point(&other, (TSPoint){ts_node_end_point(node).row, 0}));
    ts_tree_cursor_delete(&other);
    ts_tree_cursor_reset(&other, node);
    SHOW(ts_tree_cursor_goto_parent(&other) || ts_tree_cursor_goto_next_sibling(&other));
    ts_tree_cursor_goto_descendant(&other, ts_node_descendant_count(node) / 2);
    print_cursor(&other);
    /* Carry on with a copy, at another address. */
    TSTreeCursor copy = ts_tree_cursor_copy(&cursor);
    ts_tree_cursor_delete(&cursor);
    cursor = copy;
  } while (step(&cursor));
  ts_tree_cursor_delete(&cursor);
  ts_tree_cursor_delete(&other);
  ts_tree_cursor_delete(&other);
  print_tree("offset", ts_tree_root_node_with_offset(tree, 100, (TSPoint){7, 9}));
}

/* Gives a few bytes at a time, in a buffer that the next call frees. */
static const char *read_piece(void *payload, uint32_t byte, TSPoint point, uint32_t *length) {
  char **piece = payload;
  free(*piece);
  *length = byte >= text.length ? 0 : text.length - byte < 7 ? text.length - byte : 7;
  if (!*length) return *piece = NULL;
  TSPoint expected = point_at(text, byte);
  assert(point.row == expected.row && point.column == expected.column);
  return *piece = memcpy(malloc(*length), text.bytes + byte, *length);
}

static uint32_t decode_latin1(const uint8_t *bytes, uint32_t length, int32_t *character) {
  *character = length ? *bytes : -1;
  return 1;
}

static bool cancel_parse(TSParseState *state) {
  assert(state->current_byte_offset <= text.length && !state->has_error);
  return ++*(int *)state->payload == 1;
}

static void count_messages(void *payload, TSLogType source, const char *message) {
  ((int *)payload)[source] += strlen(message) > 0;
}

static void print_graph_start(FILE *file) {
  char start[8] = {0};
  assert(pread(fileno(file), start, 7, 0) == 7);
  puts(start);
  fclose(file);
}

static void parsers(TSParser *parser) {
  char *piece = NULL;
  TSInput input = {&piece, read_piece, TSInputEncodingUTF8, NULL};
  print_and_delete("pieces", ts_parser_parse(parser, NULL, input));
  print_and_delete("custom", ts_parser_parse(parser, NULL, (TSInput){&piece, read_piece, TSInputEncodingCustom, decode_latin1}));
  for (int high_first = 0; high_first < 2; high_first++) {
    char *wide = calloc(text.length, 2);
    for (uint32_t i = 0; i < text.length; i++) wide[2 * i + high_first] = text.bytes[i];
    TSInputEncoding encoding = high_first ? TSInputEncodingUTF16BE : TSInputEncodingUTF16LE;
    print_and_delete("UTF-16", ts_parser_parse_string_encoding(parser, NULL, wide, 2 * text.length, encoding));
    free(wide);
  }
  print_and_delete("empty", ts_parser_parse_string(parser, NULL, "", 0));
  print_and_delete("cut short", ts_parser_parse_string(parser, NULL, text.bytes, text.length / 3));

  for (int resets = 0; resets < 2; resets++) {
    int calls = 0;
    TSParseOptions options = {&calls, cancel_parse};
    SHOW(ts_parser_parse_with_options(parser, NULL, input, options) == NULL);
    if (resets) ts_parser_reset(parser);
    print_and_delete("after cancelling", ts_parser_parse_with_options(parser, NULL, input, options));
  }
  free(piece);

  int messages[2] = {0, 0};
  FILE *graphs = tmpfile(), *graph = tmpfile();
  int descriptor = dup(fileno(graphs));
  ts_parser_set_logger(parser, (TSLogger){messages, count_messages});
  assert(ts_parser_logger(parser).payload == messages && ts_parser_logger(parser).log == count_messages);
  ts_parser_print_dot_graphs(parser, descriptor);
  TSTree *tree = ts_parser_parse_string(parser, NULL, text.bytes, 60);
  ts_parser_print_dot_graphs(parser, -1);
  ts_parser_set_logger(parser, (TSLogger){NULL, NULL});
  SHOW(messages[TSLogTypeParse] > 0 && messages[TSLogTypeLex] > 0);
  SHOW(fcntl(descriptor, F_GETFD));
  ts_tree_print_dot_graph(tree, fileno(graph));
  print_graph_start(graph);
  SHOW(lseek(fileno(graphs), 0, SEEK_END) > 0);
  fclose(graphs);
  ts_tree_delete(tree);
}

static void included_ranges(TSParser *parser, TSNode root) {
  TSNode holder = ts_node_named_child_count(root) > 2 ? root : ts_node_named_child(root, 0);
  TSRange ranges[] = {range_of(ts_node_named_child(holder, 0)), range_of(ts_node_named_child(holder, 2))};
  uint32_t count;
  SHOW(ts_parser_set_included_ranges(parser, ranges, 2));
  SHOW(ts_parser_set_included_ranges(parser, (TSRange[]){ranges[1], ranges[0]}, 2));
  for (int round = 0; round < 2; round++) {
    for (const TSRange *lent = ts_parser_included_ranges(parser, &count); count--;) print_range(*lent++), puts("");
    TSTree *tree = ts_parser_parse_string(parser, NULL, text.bytes, text.length);
    TSRange *owned = ts_tree_included_ranges(tree, &count);
    for (uint32_t i = 0; i < count; i++) print_range(owned[i]), puts("");
    own_free(owned);
    print_and_delete("ranges", tree);
    SHOW(ts_parser_set_included_ranges(parser, NULL, 0));
  }
}

/* Doubles a digit, and then adds a line at the start, holding every node all the while. */
static void edits(TSParser *parser) {
  TSTree *tree = ts_parser_parse_string(parser, NULL, text.bytes, text.length);
  uint32_t count = ts_node_descendant_count(ts_tree_root_node(tree));
  TSNode *kept = calloc(count, sizeof *kept);
  TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree));
  for (uint32_t i = 0; i < count; i++, step(&cursor)) kept[i] = ts_tree_cursor_current_node(&cursor);

  uint32_t digit = text.length / 2 + strcspn(text.bytes + text.length / 2, "123456789");
  assert(digit < text.length);
  TSInputEdit changes[2] = {insert(&text, digit + 1, "7")};
  changes[1] = insert(&text, 0, "\n");
  for (const TSInputEdit *edit = changes; edit < changes + 2; edit++) {
    ts_tree_edit(tree, edit);
    ts_tree_cursor_reset(&cursor, ts_tree_root_node(tree));
    for (uint32_t i = 0; i < count; i++, step(&cursor)) {
      TSRange range = range_of(ts_tree_cursor_current_node(&cursor));
      SHOW(ts_node_start_byte(kept[i]));
      ts_node_edit(&kept[i], edit);
      NODE(kept[i]);
      NODE(ts_node_parent(kept[i]));
      assert(ts_node_eq(kept[i], ts_tree_cursor_current_node(&cursor)));
      ts_point_edit(&range.start_point, &range.start_byte, edit);
      print_range(range), puts("");
      ts_range_edit(&range, edit);
      print_range(range), puts("");
    }
    SHOW(ts_node_has_changes(kept[0]));
  }
  ts_tree_cursor_delete(&cursor);
  free(kept);

  TSTree *copy = ts_tree_copy(tree);
  SHOW(ts_node_eq(ts_tree_root_node(copy), ts_tree_root_node(tree)));
  ts_tree_delete(tree);
  print_tree("edited", ts_tree_root_node(copy));
  tree = ts_parser_parse_string(parser, copy, text.bytes, text.length);
  print_tree("reparsed", ts_tree_root_node(tree));
  ts_tree_delete(copy);

  /* Stray text changes the syntax, so it must be in a changed range. */
  uint32_t end = text.length;
  TSInputEdit edit = insert(&text, end, "]]");
  ts_tree_edit(tree, &edit);
  TSTree *broken = ts_parser_parse_string(parser, tree, text.bytes, text.length);
  TSRange *changed = ts_tree_get_changed_ranges(tree, broken, &count);
  SHOW(count > 0 && changed[count - 1].start_byte <= end && changed[count - 1].end_byte == end + 2);
  own_free(changed);
  own_free(ts_tree_get_changed_ranges(broken, broken, &count));
  SHOW(count);
  ts_tree_delete(broken);
  ts_tree_delete(tree);
}

#include "query_calls.h"

int main(int count, char **arguments) {
  assert(count == 5);
  ts_set_allocator(own_malloc, own_calloc, own_realloc, own_free);
  assert(ts_current_malloc == own_malloc && ts_current_calloc == own_calloc);
  assert(ts_current_realloc == own_realloc && ts_current_free == own_free);
  void *library;
  language = load_language(arguments[1], arguments[2], &library);
  text = read_text(arguments[3]), patterns = read_text(arguments[4]);
  layouts();
  languages();

  TSParser *parser = ts_parser_new();
  static const uint32_t from_the_future[72] = {99};
  SHOW(ts_parser_parse_string(parser, NULL, "", 0) == NULL);
  SHOW(ts_parser_set_language(parser, language));
  SHOW(ts_parser_set_language(parser, (const TSLanguage *)from_the_future));
  SHOW(ts_parser_language(parser) == NULL && ts_parser_parse_string(parser, NULL, "", 0) == NULL);
  SHOW(ts_parser_set_language(parser, NULL));
  SHOW(ts_parser_set_language(parser, language) && ts_parser_language(parser) == language);
  ts_parser_set_wasm_store(parser, NULL);
  SHOW(ts_parser_take_wasm_store(parser) == NULL);
  ts_wasm_store_delete(NULL);

  TSTree *tree = ts_parser_parse_string(parser, NULL, text.bytes, text.length);
  assert(!ts_node_has_error(ts_tree_root_node(tree)));
  nodes_and_cursors(tree);
  queries(ts_tree_root_node(tree));
  cancelled_search(parser);
  parsers(parser);
  included_ranges(parser, ts_tree_root_node(tree));
  edits(parser);

  ts_tree_delete(tree);
  ts_parser_delete(parser);
  ts_tree_delete(NULL), ts_parser_delete(NULL), ts_query_delete(NULL);
  free(text.bytes), free(patterns.bytes);
  dlclose(library);
  ts_set_allocator(NULL, NULL, NULL, NULL);
  ts_current_free(ts_current_realloc(ts_current_calloc(1, 1), 2));
}
