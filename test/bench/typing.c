/* What an editor does as someone types. A step is: edit the tree, parse again, ask for the changed ranges, read
   the highlights of the 60 lines around the edit, and drop the old tree. A row has each step of one scene. */
#include "host.h"

/* A scene stops early once it has taken this many seconds. */
static const double BUDGET = 0.3;

static Text original, text;
static TSParser *parser;
static TSTree *first_tree, *tree;
static TSQuery *query;
static TSQueryCursor *cursor;
static uint32_t edited_row;
static double spent, editing;

static void edit(uint32_t at, uint32_t removed, const char *inserted, uint32_t size) {
  TSPoint start = point_after((TSPoint){0, 0}, text.bytes, at);
  TSInputEdit edit = {at, at + removed, at + size, start, point_after(start, text.bytes + at, removed),
                      point_after(start, inserted, size)};
  memmove(text.bytes + at + size, text.bytes + at + removed, text.size - at - removed);
  memcpy(text.bytes + at, inserted, size);
  text.size += size - removed;
  edited_row = start.row;
  double before = now();
  ts_tree_edit(tree, &edit);
  editing += now() - before;
}

static double catch_up(void) {
  double before = now() - editing;
  TSTree *next = ts_parser_parse_string(parser, tree, text.bytes, text.size);
  free(ts_tree_get_changed_ranges(tree, next, &(uint32_t){0}));
  read_captures(cursor, query, next, edited_row > 30 ? edited_row - 30 : 0, 60);
  ts_tree_delete(tree);
  tree = next;
  editing = 0;
  return now() - before;
}

static void step(void) {
  double seconds = catch_up();
  spent += seconds;
  printf("\t%g", seconds);
}

static void scene(const char *name) {
  printf("%s%s\t0", tree ? "\n" : "", name);
  if (tree) ts_tree_delete(tree);
  tree = ts_tree_copy(first_tree);
  memcpy(text.bytes, original.bytes, text.size = original.size);
  spent = 0;
}

#define REPEAT(times) for (uint32_t i = 0; i < (times) && spent < BUDGET; i++)

static void put_and_take(uint32_t at, const char *inserted) {
  edit(at, 0, inserted, strlen(inserted));
  step();
  edit(at, strlen(inserted), "", 0);
  step();
}

/* The middle of the first three small letters from an offset on. */
static uint32_t in_a_word(uint32_t at) {
  for (uint32_t letters = 0;; at++) {
    if (at >= text.size) at = letters = 0;
    letters = text.bytes[at] >= 'a' && text.bytes[at] <= 'z' ? letters + 1 : 0;
    if (letters == 3) return at - 1;
  }
}

/* The start of the line of an item near an offset, which is at the top level or in a huge node. */
static uint32_t item_near(uint32_t at) {
  TSNode node = ts_tree_root_node(first_tree);
  do node = ts_node_first_child_for_byte(node, at);
  while (!ts_node_is_null(node) && ts_node_end_byte(node) - ts_node_start_byte(node) >= original.size / 3);
  if (!ts_node_is_null(node)) at = ts_node_start_byte(node);
  while (at > 0 && original.bytes[at - 1] != '\n') at--;
  return at;
}

void typing(char **arguments) {
  original = read_text(arguments[0]);
  text = read_text(arguments[0]);
  query = read_query(arguments[1]);
  const char *definition = arguments[2], *openers[] = {"\"", arguments[3], arguments[4]};
  parser = new_parser();
  cursor = ts_query_cursor_new();
  first_tree = ts_parser_parse_string(parser, NULL, text.bytes, text.size);
  uint32_t top = item_near(1500), middle = item_near(text.size / 2), tenth = item_near(text.size / 10 * 6) - middle;

  scene("letters at random places");
  REPEAT(100) put_and_take(in_a_word(pick(text.size)), "x");
  const char *definitions[] = {"a definition at the top", "a definition in the middle", "a definition at the end"};
  uint32_t places[] = {top, middle, original.size};
  for (int kind = 0; kind < 3; kind++) {
    scene(definitions[kind]);
    REPEAT(strlen(definition)) edit(places[kind] + i, 0, definition + i, 1), step();
  }
  const char *toggled[] = {"a quote at the top, on and off", "a bracket at the top, on and off",
                           "a comment opener at the top, on and off"};
  for (int kind = 0; kind < 3; kind++) {
    scene(toggled[kind]);
    REPEAT(10) put_and_take(top, openers[kind]);
  }
  const char *left_open[] = {"letters below an open quote", "letters below an open bracket"};
  for (int kind = 0; kind < 2; kind++) {
    scene(left_open[kind]);
    edit(top, 0, openers[kind], strlen(openers[kind]));
    catch_up();
    uint32_t at = in_a_word(middle + 300);
    REPEAT(40) edit(at, 0, "x", 1), step();
  }
  scene("cut and paste a tenth");
  REPEAT(5) {
    edit(middle, tenth, "", 0);
    step();
    edit(middle, 0, original.bytes + middle, tenth);
    step();
  }
  scene("50 cursors");
  REPEAT(6) {
    for (int place = 49; place >= 0; place--) edit(in_a_word((uint64_t)original.size * place / 50 + i * place), 0, "x", 1);
    step();
  }
  printf("\n");
}
