#include <stddef.h>

#include "tree_sitter/array.h"
#include "tree_sitter/parser.h"

typedef Array(int) Numbers;
typedef struct { unsigned key; Numbers numbers; } Record;

static int evaluations;
static void count_one(void) { evaluations++; }
#define ONCE(value) (count_one(), (value))
#define COUNTING(count, statement) \
  do { evaluations = 0; statement; assert(evaluations == count); } while (0)

static int digits(const Numbers *numbers) {
  int all = 0;
  for (uint32_t i = 0; i < numbers->size; i++) all = 10 * all + *array_get(numbers, i);
  return all;
}

static int compare(const int *a, const int *b) { return *a - *b; }

static void test_editing(void) {
  Numbers a = array_new(), b;
  const int items[] = {2, 3};
  COUNTING(1, array_init(ONCE(&b)));
  COUNTING(2, array_push(ONCE(&a), ONCE(1)));
  COUNTING(3, array_extend(ONCE(&a), ONCE(2), ONCE(items)));
  COUNTING(2, array_grow_by(ONCE(&a), ONCE(1)));
  COUNTING(3, array_insert(ONCE(&a), ONCE(1), ONCE(9)));
  assert(digits(&a) == 19230);
  COUNTING(2, array_erase(ONCE(&a), ONCE(0)));
  COUNTING(5, array_splice(ONCE(&a), ONCE(2), ONCE(1), ONCE(2), ONCE(items)));
  COUNTING(1, assert(array_pop(ONCE(&a)) == 0));
  COUNTING(2, assert(*array_front(ONCE(&a)) == 9 && *array_back(ONCE(&a)) == 3));
  COUNTING(2, array_assign(ONCE(&b), ONCE(&a)));
  COUNTING(2, array_push_all(ONCE(&b), ONCE(&b)));
  COUNTING(2, array_swap(ONCE(&a), ONCE(&b)));
  assert(digits(&a) == 92239223 && digits(&b) == 9223);
  // The argument lies in the block that growing frees.
  for (int i = 0; i < 1000; i++) array_push(&b, *array_back(&b));
  assert(b.size == 1004 && *array_back(&b) == 3);
  COUNTING(2, array_reserve(ONCE(&a), ONCE(50)));
  COUNTING(1, array_clear(ONCE(&a)));
  assert(a.size == 0 && a.capacity == 50);
  COUNTING(1, array_delete(ONCE(&a)));
  assert(!a.contents && a.capacity == 0);
  array_delete(&b);
}

static void test_sorting(void) {
  Numbers a = array_new();
  unsigned index, found;
  int needle = 4;
  for (int i = 0; i < 6; i++) COUNTING(2, array_insert_sorted_with(ONCE(&a), compare, ONCE(7 - i % 4 * 2)));
  COUNTING(4, array_search_sorted_with(ONCE(&a), compare, ONCE(&needle), ONCE(&index), ONCE(&found)));
  assert(digits(&a) == 1357 && index == 2 && !found);

  Array(Record) records = array_new();
  Record high = {8, a}, low = {2, array_new()};
  COUNTING(2, array_insert_sorted_by(ONCE(&records), .key, ONCE(high)));
  array_insert_sorted_by(&records, .key, low);
  array_push(&records, low);
  COUNTING(1, array_delete(&array_pop(ONCE(&records)).numbers));
  COUNTING(2, array_search_sorted_by(ONCE(&records), .key, ONCE(8u), &index, &found));
  assert(records.size == 2 && index == 1 && found);
  array_delete(&array_back(&records)->numbers);
  array_delete(&records);
}

static int by_key(const Record *record, Record needle) { return (int)record->key - (int)needle.key; }

static void test_uncommon_uses(void) {
  struct { char tag; uint32_t capacity, size; short *contents; } own = {'t', 0, 0, NULL};
  for (short i = 0; i < 20; i++) array_push(&own, i);
  array_erase(&own, 0);
  assert(own.tag == 't' && own.size == 19 && *array_get(&own, 3) == 4 && array_pop(&own) == 19);
  void *contents = array_reserve(&own, 99);
  assert(contents == own.contents);
  own.contents = _array__cast(&own, _array__grow(own.contents, own.size, &own.capacity, 100, sizeof(short)));
  _array__erase(own.contents, &own.size, sizeof(short), 0);
  assert(own.capacity >= 118 && own.size == 17 && own.contents[0] == 2);
  array_delete(&own);

  Array(Record) twins = array_new();
  Record twin = {5, array_new()};
  unsigned index, found;
  for (int i = 0; i < 3; i++) array_push(&twins, twin);
  array_search_sorted_with(&twins, by_key, twin, &index, &found);
  assert(index == 2 && found);
  _array__search_sorted(&twins, 0, _compare_int, .key, -1, &index, &found);
  assert(index == 0 && !found);
  array_delete(&twins);
}

static const char *text;
static unsigned skipped;
static void advance(TSLexer *lexer, bool skip) { skipped += skip, lexer->lookahead = *++text; }

// Scanners use the variables and labels that the lexer's macros declare.
static bool lex_bars(TSLexer *lexer) {
  int state = 0;
  START_LEXER();
  if (lookahead == '\t') SKIP(0);
  if (lookahead == ' ') { skip = true; goto next_state; }
  if (state == 0 && lookahead == '|') { state = 1; goto start; }
  if (lookahead == '|') ADVANCE(1);
  result = state == 1 && !eof;
  END_STATE();
}

static void test_lexer_macros(void) {
  TSLexer lexer;
  text = "\t ||x", lexer.lookahead = *text, lexer.advance = advance;
  assert(lex_bars(&lexer) && skipped == 2 && *text == 'x' && !lex_bars(&lexer));
}

static void test_layout(void) {
  assert(sizeof(TSParseActionEntry) == 8 && sizeof(TSLexerMode) == 6);
  if (sizeof(void *) != 8) return;
  assert(sizeof(TSLexer) == 56 && sizeof(TSLanguage) == 288);
  assert(offsetof(TSLanguage, parse_table) == 40 && offsetof(TSLanguage, lex_modes) == 136);
  assert(offsetof(TSLanguage, external_scanner) == 168 && offsetof(TSLanguage, name) == 232);
  assert(offsetof(TSLanguage, supertype_count) == 252 && offsetof(TSLanguage, metadata) == 280);
}

int main(void) {
  test_editing();
  test_sorting();
  test_uncommon_uses();
  test_lexer_macros();
  test_layout();
  return 0;
}
