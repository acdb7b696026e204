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
  test_layout();
  return 0;
}
