/* One text through each kind of input: a parse, and the mean of some reparses after a token is touched. */
#include "host.h"

enum { REPARSES = 50 };

typedef enum { STRING, PIECES, LINES, POINTS, PROGRESS, SLICES, LOGGED } Way;

static Text text;
static uint32_t piece_size, *line_starts, line_count;

static const char *read_piece(void *payload, uint32_t at, TSPoint point, uint32_t *size) {
  uint32_t rest = at < text.size ? text.size - at : 0;
  *size = rest < piece_size ? rest : piece_size;
  return text.bytes + at;
}

static const char *read_line(void *payload, uint32_t at, TSPoint point, uint32_t *size) {
  *size = point.row < line_count ? line_starts[point.row + 1] - at : 0;
  return text.bytes + at;
}

/* As Neovim does: a copy of at most 256 bytes, found by row and column. */
static const char *read_at_point(void *payload, uint32_t at, TSPoint point, uint32_t *size) {
  static char copy[256];
  if (point.row >= line_count) return *size = 0, copy;
  uint32_t from = line_starts[point.row] + point.column, rest = line_starts[point.row + 1] - from;
  return memcpy(copy, text.bytes + from, *size = rest < sizeof copy ? rest : sizeof copy);
}

static uint32_t decode_latin1(const uint8_t *bytes, uint32_t size, int32_t *character) { return *character = *bytes, 1; }
static bool never_cancel(TSParseState *state) { return false; }
static void ignore(void *payload, TSLogType type, const char *message) {}

static bool cancel_now_and_then(TSParseState *state) {
  static unsigned calls;
  return ++calls % 20 == 0;
}

static TSTree *parse(TSParser *parser, TSTree *old, Way way, TSInputEncoding encoding) {
  if (way == STRING || way == LOGGED) return ts_parser_parse_string_encoding(parser, old, text.bytes, text.size, encoding);
  TSInput input = {NULL, way == LINES ? read_line : way == POINTS ? read_at_point : read_piece, encoding, decode_latin1};
  TSParseOptions options = {NULL, way == PROGRESS ? never_cancel : way == SLICES ? cancel_now_and_then : NULL};
  TSTree *tree = NULL;
  while (!tree) tree = ts_parser_parse_with_options(parser, old, input, options);
  return tree;
}

static void measure(const char *name, Text form, Way way, TSInputEncoding encoding, uint32_t size) {
  text = form;
  piece_size = size;
  TSParser *parser = new_parser();
  if (way == LOGGED) ts_parser_set_logger(parser, (TSLogger){NULL, ignore});
  // What a first parse costs besides has a figure of its own.
  ts_tree_delete(parse(parser, NULL, way, encoding));
  double start = now();
  TSTree *tree = parse(parser, NULL, way, encoding);
  double spent = now() - start;
  printf("parse ");
  row(name, digest_of(tree), spent);

  spent = 0;
  for (int i = 0; i < REPARSES; i++) {
    uint32_t at = pick(text.size) & ~1u;
    TSNode node = ts_node_descendant_for_byte_range(ts_tree_root_node(tree), at, at);
    while (ts_node_child_count(node) > 0) node = ts_node_child(node, 0);
    TSPoint end = ts_node_end_point(node);
    TSInputEdit edit = {ts_node_start_byte(node), ts_node_end_byte(node), ts_node_end_byte(node), ts_node_start_point(node), end, end};
    start = now();
    ts_tree_edit(tree, &edit);
    TSTree *next = parse(parser, tree, way, encoding);
    ts_tree_delete(tree);
    tree = next;
    spent += now() - start;
  }
  printf("reparse ");
  row(name, 0, spent / REPARSES);
  ts_tree_delete(tree);
  ts_parser_delete(parser);
}

void input(char **files) {
  Text utf8 = read_text(files[0]), utf16 = read_text(files[1]);
  line_starts = calloc(utf8.size + 2, sizeof *line_starts);
  for (uint32_t i = 0; i < utf8.size; i++) {
    if (utf8.bytes[i] == '\n') line_starts[++line_count] = i + 1;
  }
  line_starts[++line_count] = utf8.size;
  measure("a string", utf8, STRING, TSInputEncodingUTF8, 0);
  measure("a string of UTF-16", utf16, STRING, TSInputEncodingUTF16LE, 0);
  measure("UTF-16 in pieces of 10 KB", utf16, PIECES, TSInputEncodingUTF16LE, 10240);
  measure("by lines", utf8, LINES, TSInputEncodingUTF8, 0);
  measure("by points, as Neovim", utf8, POINTS, TSInputEncodingUTF8, 0);
  measure("by 4 bytes, as Emacs", utf8, PIECES, TSInputEncodingUTF8, 4);
  measure("with a decoder", utf8, PIECES, TSInputEncodingCustom, 4096);
  measure("with a progress callback", utf8, PROGRESS, TSInputEncodingUTF8, UINT32_MAX);
  measure("cancelled and resumed", utf8, SLICES, TSInputEncodingUTF8, UINT32_MAX);
  measure("with a logger", utf8, LOGGED, TSInputEncodingUTF8, 0);
}
