/* What all probes share, and the three short ones. */
#define _GNU_SOURCE
#include "host.h"

#include <dlfcn.h>
#include <time.h>

const TSLanguage *language;

static void *must(void *result, const char *what) {
  if (!result) fprintf(stderr, "cannot load %s\n", what), exit(1);
  return result;
}

double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

void row(const char *name, uint64_t digest, double seconds) {
  printf("%s\t%llu\t%g\n", name, (unsigned long long)digest, seconds);
}

Text read_text(const char *path) {
  FILE *file = must(fopen(path, "rb"), path);
  fseek(file, 0, SEEK_END);
  long size = ftell(file);
  rewind(file);
  Text text = {malloc(2 * size + 4096), 0};
  text.size = fread(text.bytes, 1, size, file);
  fclose(file);
  return text;
}

TSParser *new_parser(void) {
  TSParser *parser = ts_parser_new();
  if (!ts_parser_set_language(parser, language)) must(NULL, "the language");
  void (*set_repair)(TSParser *, bool) = dlsym(RTLD_DEFAULT, "tw_parser_set_repair");
  if (set_repair && getenv("REPAIR")) set_repair(parser, true);
  return parser;
}

TSQuery *read_query(const char *path) {
  Text text = read_text(path);
  return must(ts_query_new(language, text.bytes, text.size, &(uint32_t){0}, &(TSQueryError){0}), path);
}

TSPoint point_after(TSPoint point, const char *bytes, uint32_t size) {
  for (uint32_t i = 0; i < size; i++) {
    point = bytes[i] == '\n' ? (TSPoint){point.row + 1, 0} : (TSPoint){point.row, point.column + 1};
  }
  return point;
}

uint32_t pick(uint32_t limit) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (state >> 33) % limit;
}

bool goto_next(TSTreeCursor *cursor) {
  if (ts_tree_cursor_goto_first_child(cursor)) return true;
  while (!ts_tree_cursor_goto_next_sibling(cursor)) {
    if (!ts_tree_cursor_goto_parent(cursor)) return false;
  }
  return true;
}

uint64_t digest_of(const TSTree *tree) {
  uint64_t digest = 0;
  TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree));
  do {
    TSNode node = ts_tree_cursor_current_node(&cursor);
    digest = mix(mix(digest, *ts_node_type(node)), ts_node_end_byte(node));
    digest = mix(mix(digest, ts_node_start_point(node).row), ts_node_start_point(node).column);
  } while (goto_next(&cursor));
  ts_tree_cursor_delete(&cursor);
  return digest;
}

uint32_t read_captures(TSQueryCursor *cursor, const TSQuery *query, const TSTree *tree, uint32_t first, uint32_t count) {
  ts_query_cursor_set_point_range(cursor, (TSPoint){first, 0}, (TSPoint){first + count, 0});
  ts_query_cursor_exec(cursor, query, ts_tree_root_node(tree));
  uint32_t captures = 0;
  while (ts_query_cursor_next_capture(cursor, &(TSQueryMatch){0}, &(uint32_t){0})) captures++;
  return captures;
}

void first_parse(char **files) {
  double start = now();
  TSParser *parser = new_parser();
  double spent = now() - start;
  uint64_t digest = 0;
  for (; *files; files++) {
    Text text = read_text(*files);
    start = now();
    TSTree *tree = ts_parser_parse_string(parser, NULL, text.bytes, text.size);
    digest = mix(digest, ts_node_descendant_count(ts_tree_root_node(tree)));
    ts_tree_delete(tree);
    spent += now() - start;
    free(text.bytes);
  }
  row("", digest, spent);
}

void many_edits(char **file) {
  enum { EDITS = 4000 };
  static TSInputEdit replacements[EDITS];
  Text text = read_text(*file);
  TSPoint point = {0, 0};
  for (uint32_t i = 0, passed = 0; i < EDITS; i++) {
    uint32_t at = (uint64_t)text.size * i / EDITS;
    point = point_after(point, text.bytes + passed, at - passed);
    TSPoint end = point_after(point, text.bytes + (passed = at), 1);
    replacements[i] = (TSInputEdit){at, at + 1, at + 1, point, end, end};
  }
  const char *names[] = {"replace forwards", "replace backwards", "insert backwards", "insert and look up a node"};
  for (int way = 0; way < 4; way++) {
    TSTree *tree = ts_parser_parse_string(new_parser(), NULL, text.bytes, text.size);
    double start = now();
    for (int i = 0; i < EDITS; i++) {
      TSInputEdit edit = replacements[way == 0 ? i : EDITS - 1 - i];
      if (way >= 2) {
        edit.old_end_byte = edit.start_byte;
        edit.old_end_point = edit.start_point;
        edit.new_end_point = point_after(edit.start_point, "x", 1);
      }
      ts_tree_edit(tree, &edit);
      if (way == 3) ts_node_descendant_for_byte_range(ts_tree_root_node(tree), edit.start_byte, edit.start_byte);
    }
    row(names[way], 0, now() - start);
  }
}

void viewport(char **file_and_query) {
  enum { PLACES = 40 };
  Text text = read_text(file_and_query[0]);
  TSQuery *query = read_query(file_and_query[1]);
  TSTree *tree = ts_parser_parse_string(new_parser(), NULL, text.bytes, text.size);
  TSQueryCursor *cursor = ts_query_cursor_new();
  uint64_t rows = point_after((TSPoint){0, 0}, text.bytes, text.size).row + 1;
  double start = now();
  for (int i = 0; i < PLACES; i++) read_captures(cursor, query, tree, rows * (i * 17 % PLACES) / PLACES, 1);
  row("", 0, (now() - start) / PLACES);
}

int main(int count, char **arguments) {
  static const struct {
    const char *name;
    void (*run)(char **);
  } probes[] = {{"first-parse", first_parse}, {"typing", typing},         {"nodes", nodes},
                {"input", input},             {"many-edits", many_edits}, {"viewport", viewport}};
  for (size_t i = 0; count > 4 && i < sizeof probes / sizeof *probes; i++) {
    if (strcmp(arguments[1], probes[i].name) != 0) continue;
    void *library = must(dlopen(arguments[2], RTLD_NOW), arguments[2]);
    const TSLanguage *(*function)(void) = must(dlsym(library, arguments[3]), arguments[3]);
    language = function();
    probes[i].run(arguments + 4);
    return 0;
  }
  return 2;
}
