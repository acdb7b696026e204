/* The part of calls.c that is about queries. */

static void describe_query(const TSQuery *query) {
  uint32_t length;
  for (uint32_t i = 0; i < ts_query_capture_count(query); i++) NAME(ts_query_capture_name_for_id(query, i, &length)), SHOW(length);
  for (uint32_t i = 0; i < ts_query_string_count(query); i++) NAME(ts_query_string_value_for_id(query, i, &length)), SHOW(length);
  for (uint32_t pattern = 0; pattern < ts_query_pattern_count(query); pattern++) {
    uint32_t start = ts_query_start_byte_for_pattern(query, pattern);
    bool is_rooted = ts_query_is_pattern_rooted(query, pattern);
    /* We count any pattern of several siblings as non-local, which errs on the safe side. */
    assert(!(is_rooted && ts_query_is_pattern_non_local(query, pattern)));
    printf("pattern %u-%u %d,", start, ts_query_end_byte_for_pattern(query, pattern), is_rooted);
    for (const TSQueryPredicateStep *step = ts_query_predicates_for_pattern(query, pattern, &length); length--; step++)
      printf(" %d/%u", step->type, step->value_id);
    for (uint32_t i = 0; i < ts_query_capture_count(query); i++) printf(" %d", ts_query_capture_quantifier_for_id(query, pattern, i));
    puts("");
  }
}

static void print_matches(const char *title, TSQueryCursor *cursor, TSNode root) {
  printf("== %s\n", title);
  for (TSQueryMatch match; ts_query_cursor_next_match(cursor, &match);) {
    printf("match of %u:", match.pattern_index);
    for (const TSQueryCapture *capture = match.captures; match.capture_count--; capture++) {
      assert(capture->node.tree == root.tree);
      printf(" @%u ", capture->index), print_node(capture->node);
    }
    puts("");
  }
}

typedef struct { uint32_t start, end, pattern, index; } Captured;
static int compare_captured(const void *a, const void *b) { return memcmp(a, b, sizeof(Captured)); }

/* With `removes`, each match is dropped at its first capture. */
static void print_captures(TSQueryCursor *cursor, bool removes) {
  Captured *all = NULL;
  size_t count = 0;
  TSQueryMatch match;
  for (uint32_t index; ts_query_cursor_next_capture(cursor, &match, &index); count++) {
    TSQueryCapture capture = match.captures[index];
    assert(index < match.capture_count && !(removes && index));
    all = realloc(all, (count + 1) * sizeof *all);
    all[count] = (Captured){ts_node_start_byte(capture.node), ts_node_end_byte(capture.node), match.pattern_index, capture.index};
    assert(!count || all[count - 1].start <= all[count].start);
    if (removes) ts_query_cursor_remove_match(cursor, match.id);
  }
  assert(count);
  qsort(all, count, sizeof *all, compare_captured);
  for (Captured *it = all; count--; it++) printf("capture %u-%u %u @%u\n", it->start, it->end, it->pattern, it->index);
  free(all);
}

static TSQuery *compile(const TSLanguage *language, const char *source) {
  uint32_t offset = 0;
  TSQueryError error = TSQueryErrorNone;
  TSQuery *query = ts_query_new(language, source, strlen(source), &offset, &error);
  if (!query) printf("%s: error %d at %u\n", source, error, offset);
  return query;
}

static bool cancel_query(TSQueryCursorState *state) {
  *(uint32_t *)state->payload = state->current_byte_offset;
  return true;
}

/* The text is long enough for any library to ask whether to go on. */
static void cancelled_search(TSParser *parser) {
  Text longer = {strdup(""), 0};
  for (int i = 0; i < 10; i++) insert(&longer, 0, text.bytes);
  TSTree *tree = ts_parser_parse_string(parser, NULL, longer.bytes, longer.length);
  TSQuery *query = compile(language, "_ @node");
  TSQueryCursor *cursor = ts_query_cursor_new();
  uint32_t stopped_at = 0, found = 0;
  TSQueryCursorOptions options = {&stopped_at, cancel_query};
  ts_query_cursor_exec_with_options(cursor, query, ts_tree_root_node(tree), &options);
  for (TSQueryMatch match; ts_query_cursor_next_match(cursor, &match);) found++;
  assert(stopped_at > 0 && stopped_at < longer.length / 2);
  assert(found > 0 && found < ts_node_descendant_count(ts_tree_root_node(tree)) / 2);
  ts_tree_delete(tree), ts_query_cursor_delete(cursor), ts_query_delete(query), free(longer.bytes);
}

static void queries(TSNode root) {
  const char *sources[] = {"(", "(no_such)", "(_ no_such: (_))", "((_) (#eq? @a b))", "(ERROR/ERROR)", "; caf\xE9\n(_) @a )"};
  for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) assert(!compile(language, sources[i]));
  assert(!compile(NULL, "(_)"));

  TSQuery *query = compile(language, patterns.bytes), *copy = ts_query_copy(query);
  TSQuery *pairs = compile(language, "(_ (_) @a (_)? @b (#own! @a \"\\\\v(\\0\" \"\")) ((_)+ @c . (_)* @d)");
  describe_query(query);
  describe_query(pairs);
  SHOW(ts_query_is_pattern_guaranteed_at_step(pairs, 3));

  uint32_t from = text.length / 4, to = text.length / 2, length;
  TSPoint start = point_at(text, from), end = point_at(text, to), none = {0, 0};
  TSQueryCursor *cursor = ts_query_cursor_new();
  /* Neovim sets its ranges after starting, and Emacs before. */
#define SEARCH(setting) (ts_query_cursor_exec(cursor, query, root), SHOW(setting), print_matches(#setting, cursor, root))
  SEARCH(ts_query_cursor_set_byte_range(cursor, from, to));
  SEARCH(ts_query_cursor_set_byte_range(cursor, to, from));
  SEARCH(ts_query_cursor_set_byte_range(cursor, to, 0));
  SEARCH(ts_query_cursor_set_byte_range(cursor, 0, 0));
  SEARCH(ts_query_cursor_set_point_range(cursor, start, end));
  SEARCH(ts_query_cursor_set_point_range(cursor, end, start));
  SEARCH(ts_query_cursor_set_point_range(cursor, none, none));
  SEARCH(ts_query_cursor_set_containing_byte_range(cursor, from, to));
  SEARCH(ts_query_cursor_set_containing_byte_range(cursor, to, from));
  SEARCH(ts_query_cursor_set_containing_byte_range(cursor, 0, 0));
  SEARCH(ts_query_cursor_set_containing_point_range(cursor, start, end));
  SEARCH(ts_query_cursor_set_containing_point_range(cursor, end, start));
  SEARCH(ts_query_cursor_set_containing_point_range(cursor, none, none));
  SEARCH((ts_query_cursor_set_max_start_depth(cursor, 3), 0));
  SEARCH((ts_query_cursor_set_max_start_depth(cursor, UINT32_MAX), 0));
  for (int removes = 0; removes < 2; removes++) ts_query_cursor_exec(cursor, query, root), print_captures(cursor, removes);

  const char *name = ts_query_capture_name_for_id(query, 1, &length);
  ts_query_disable_capture(query, name, length);
  ts_query_disable_pattern(query, 0);
  SEARCH(ts_query_pattern_count(query));
  ts_query_delete(query);
  query = copy;
  SEARCH(ts_query_cursor_match_limit(cursor));
  SHOW(ts_query_cursor_did_exceed_match_limit(cursor));

  TSQueryMatch match;
  ts_query_cursor_set_match_limit(cursor, 1);
  for (ts_query_cursor_exec(cursor, pairs, root); ts_query_cursor_next_match(cursor, &match);) {}
  SHOW(ts_query_cursor_match_limit(cursor));
  SHOW(ts_query_cursor_did_exceed_match_limit(cursor));

  /* A garbage collector deletes in any order. */
  ts_query_delete(pairs);
  ts_query_delete(query);
  ts_query_cursor_delete(cursor);
}
