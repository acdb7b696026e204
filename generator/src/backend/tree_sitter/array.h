// Growable arrays for external scanners. Written by Treewright, and replaced on every `generate`.
//
// Every macro evaluates each argument exactly once, since scanners write such things as
// `array_delete(&array_pop(&stack).word)`. So each hands its array to one function, and otherwise
// names it only under `sizeof` and `__typeof__`. GCC, Clang and MSVC 19.39 have the latter.

#ifndef TREE_SITTER_ARRAY_H_
#define TREE_SITTER_ARRAY_H_

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "alloc.h"

#define Array(T) struct { T *contents; uint32_t size, capacity; }

// An initialiser for an empty array. The other macros take a pointer to an array.
#define array_new() {NULL, 0, 0}
#define array_init(a) ts_array_init_(a)
#define array_delete(a) ts_array_delete_(a)
#define array_clear(a) ((a)->size = 0)
#define array_elem_size(a) sizeof(*(a)->contents)
#define array_reserve(a, capacity) ts_array_reserve_(a, array_elem_size(a), capacity)
#define array_swap(a, b) ts_array_swap_(a, b)
#define array_assign(a, from) ts_array_assign_(a, array_elem_size(a), from)

// Pointers to elements, which must exist.
#define array_get(a, index) ((TS_ELEMENT_(a) *)ts_array_get_(a, array_elem_size(a), index))
#define array_front(a) array_get(a, 0)
#define array_back(a) ((TS_ELEMENT_(a) *)ts_array_back_(a, array_elem_size(a)))

// Removes the last element, which stays where it is until the array next grows.
#define array_pop(a) (*(TS_ELEMENT_(a) *)ts_array_pop_(a, array_elem_size(a)))

// Adding elements. Null `items` stands for zeroed ones.
#define array_push(a, item) TS_PUSH_(a, item)
#define array_extend(a, count, items) ts_array_extend_(a, array_elem_size(a), count, items)
#define array_grow_by(a, count) array_extend(a, count, NULL)
#define array_push_all(a, from) ts_array_push_all_(a, array_elem_size(a), from)

// Replaces `removed` elements at `index` by `added` others.
#define array_splice(a, index, removed, added, items) \
  ts_array_splice_(a, array_elem_size(a), index, removed, added, items)
#define array_insert(a, index, item) array_splice(a, index, 0, 1, TS_ITEM_(a, item))
#define array_erase(a, index) array_splice(a, index, 1, 0, NULL)

// Searching a sorted array sets `*found`, and `*index` to where the needle is or belongs.
// `compare(&element, needle)` answers as `strcmp` does. `field` is written as `.member`.
#define array_search_sorted_with(a, compare, needle, index, found) \
  TS_SEARCH_(a, needle, index, found, compare(ts_probe_, ts_needle_))
#define array_search_sorted_by(a, field, needle, index, found) \
  TS_SEARCH_(a, needle, index, found, TS_ORDER_((*ts_probe_) field, ts_needle_))

// Inserting into a sorted array does nothing if an equal element is there.
#define array_insert_sorted_with(a, compare, item) \
  TS_INSERT_(a, item, compare(ts_probe_, ts_needle_))
#define array_insert_sorted_by(a, field, item) \
  TS_INSERT_(a, item, TS_ORDER_((*ts_probe_) field, (*ts_needle_) field))

// The rest is private.

#define TS_ELEMENT_(a) __typeof__(*(a)->contents)
#define TS_ORDER_(x, y) (((x) > (y)) - ((x) < (y)))

// A pointer to a copy of `item`, which outlasts the array's moving.
#ifdef __cplusplus
extern "C++" {
template <typename T> static inline const T *ts_array_item_(const T &item) { return &item; }
}
#define TS_ITEM_(a, item) ts_array_item_(static_cast<TS_ELEMENT_(a)>(item))
#else
#define TS_ITEM_(a, item) ((TS_ELEMENT_(a)[1]){item})
#endif

// Assigning the item lets the compiler keep it in registers, which copying its bytes does not.
#ifdef __GNUC__
#define TS_PUSH_(a, item)                                               \
  __extension__({                                                       \
    TS_ELEMENT_(a) ts_item_ = (item);                                   \
    *(TS_ELEMENT_(a) *)ts_array_add_(a, array_elem_size(a)) = ts_item_; \
  })
#else
#define TS_PUSH_(a, item) array_extend(a, 1, TS_ITEM_(a, item))
#endif

#define TS_SEARCH_(a, needle, index, found, order)                       \
  do {                                                                   \
    __typeof__(&*(a)) ts_sorted_ = (a);                                  \
    __typeof__((needle) + 0) ts_needle_ = (needle);                      \
    uint32_t ts_low_ = 0, ts_high_ = ts_sorted_->size;                   \
    bool ts_hit_ = false;                                                \
    while (ts_low_ < ts_high_) {                                         \
      uint32_t ts_middle_ = ts_low_ + (ts_high_ - ts_low_) / 2;          \
      TS_ELEMENT_(ts_sorted_) *ts_probe_ = ts_sorted_->contents + ts_middle_; \
      int ts_order_ = (order);                                           \
      if (ts_order_ == 0) ts_hit_ = true;                                \
      if (ts_order_ < 0) ts_low_ = ts_middle_ + 1;                       \
      else ts_high_ = ts_middle_;                                        \
    }                                                                    \
    *(index) = ts_low_;                                                  \
    *(found) = ts_hit_;                                                  \
  } while (0)

#define TS_INSERT_(a, item, order)                              \
  do {                                                          \
    __typeof__(&*(a)) ts_into_ = (a);                           \
    TS_ELEMENT_(ts_into_) ts_new_ = (item);                     \
    uint32_t ts_place_;                                         \
    bool ts_present_;                                           \
    TS_SEARCH_(ts_into_, &ts_new_, &ts_place_, &ts_present_, order); \
    if (!ts_present_) array_insert(ts_into_, ts_place_, ts_new_); \
  } while (0)

// Any array, seen as bytes. It is copied in and out, as a cast would break the aliasing rules.
typedef Array(char) TSAnyArray_;

static inline TSAnyArray_ ts_array_load_(const void *array) {
  TSAnyArray_ any;
  const char *bytes = (const char *)array;
  memcpy(&any.contents, bytes, sizeof any.contents);
  memcpy(&any.size, bytes + offsetof(TSAnyArray_, size), sizeof any.size);
  memcpy(&any.capacity, bytes + offsetof(TSAnyArray_, capacity), sizeof any.capacity);
  return any;
}

static inline void ts_array_set_size_(void *array, uint32_t size) {
  memcpy((char *)array + offsetof(TSAnyArray_, size), &size, sizeof size);
}

static inline void ts_array_store_(void *array, TSAnyArray_ any) {
  memcpy(array, &any, sizeof any);
}

static inline void ts_array_init_(void *array) {
  TSAnyArray_ empty = array_new();
  ts_array_store_(array, empty);
}

static inline void ts_array_delete_(void *array) {
  char *contents = ts_array_load_(array).contents;
  if (contents) ts_free(contents);
  ts_array_init_(array);
}

static inline void ts_array_swap_(void *first, void *second) {
  TSAnyArray_ old_first = ts_array_load_(first);
  ts_array_store_(first, ts_array_load_(second));
  ts_array_store_(second, old_first);
}

static inline void *ts_array_get_(const void *array, size_t width, uint32_t index) {
  TSAnyArray_ any = ts_array_load_(array);
  assert(index < any.size);
  return any.contents + width * index;
}

static inline void *ts_array_back_(const void *array, size_t width) {
  return ts_array_get_(array, width, ts_array_load_(array).size - 1);
}

static inline void *ts_array_pop_(void *array, size_t width) {
  TSAnyArray_ any = ts_array_load_(array);
  ts_array_set_size_(array, --any.size);
  return any.contents + width * any.size;
}

static inline void ts_array_reserve_(void *array, size_t width, uint32_t capacity) {
  TSAnyArray_ any = ts_array_load_(array);
  if (capacity <= any.capacity) return;
  size_t bytes = width * capacity;
  any.contents = (char *)(any.contents ? ts_realloc(any.contents, bytes) : ts_malloc(bytes));
  if (!any.contents) abort();
  any.capacity = capacity;
  ts_array_store_(array, any);
}

// Sets the size, leaving new elements undefined, and gives the contents.
static inline char *ts_array_resize_(void *array, size_t width, uint32_t size) {
  TSAnyArray_ any = ts_array_load_(array);
  if (size > any.capacity) {
    uint32_t ample = any.capacity < 4 ? 8 : 2 * any.capacity;
    ts_array_reserve_(array, width, size > ample ? size : ample);
    any = ts_array_load_(array);
  }
  ts_array_set_size_(array, size);
  return any.contents;
}

static inline void *ts_array_add_(void *array, size_t width) {
  uint32_t size = ts_array_load_(array).size;
  return ts_array_resize_(array, width, size + 1) + width * size;
}

static inline void ts_array_fill_(char *to, const void *items, size_t bytes) {
  if (items) memmove(to, items, bytes);
  else memset(to, 0, bytes);
}

static inline void ts_array_extend_(void *array, size_t width, uint32_t count, const void *items) {
  if (count == 0) return;
  uint32_t size = ts_array_load_(array).size;
  ts_array_fill_(ts_array_resize_(array, width, size + count) + width * size, items, width * count);
}

static inline void ts_array_push_all_(void *array, size_t width, const void *from) {
  uint32_t size = ts_array_load_(array).size, count = ts_array_load_(from).size;
  if (count == 0) return;
  char *contents = ts_array_resize_(array, width, size + count);
  // `from` is read again because it may be the array that has just moved.
  ts_array_fill_(contents + width * size, ts_array_load_(from).contents, width * count);
}

static inline void ts_array_assign_(void *array, size_t width, const void *from) {
  if (array == from) return;
  ts_array_resize_(array, width, 0);
  ts_array_push_all_(array, width, from);
}

static inline void ts_array_splice_(void *array, size_t width, uint32_t index, uint32_t removed,
                                    uint32_t added, const void *items) {
  uint32_t size = ts_array_load_(array).size;
  assert(index <= size && removed <= size - index);
  if (removed == 0 && added == 0) return;
  char *gap = ts_array_resize_(array, width, size - removed + added) + width * index;
  memmove(gap + width * added, gap + width * removed, width * (size - index - removed));
  ts_array_fill_(gap, items, width * added);
}

#endif
