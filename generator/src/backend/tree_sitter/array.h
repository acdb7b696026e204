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
#define array_init(a) ts_array_init_(TS_REF_(a))
#define array_delete(a) ts_array_delete_(TS_REF_(a))
#define array_clear(a) ((a)->size = 0)
#define array_elem_size(a) sizeof(*(a)->contents)
#define array_reserve(a, capacity) ts_array_reserve_(TS_REF_(a), capacity)
#define array_swap(a, b) ts_array_swap_(TS_REF_(a), TS_REF_(b))
#define array_assign(a, from) ts_array_assign_(TS_REF_(a), TS_REF_(from))

// Pointers to elements, which must exist.
#define array_get(a, index) ((TS_ELEMENT_(a) *)ts_array_get_(TS_REF_(a), index))
#define array_front(a) array_get(a, 0)
#define array_back(a) ((TS_ELEMENT_(a) *)ts_array_back_(TS_REF_(a)))

// Removes the last element, which stays where it is until the array next grows.
#define array_pop(a) (*(TS_ELEMENT_(a) *)ts_array_pop_(TS_REF_(a)))

// Adding elements. Null `items` stands for zeroed ones.
#define array_push(a, item) TS_PUSH_(a, item)
#define array_extend(a, count, items) ts_array_extend_(TS_REF_(a), count, items)
#define array_grow_by(a, count) array_extend(a, count, NULL)
#define array_push_all(a, from) ts_array_push_all_(TS_REF_(a), TS_REF_(from))

// Replaces `removed` elements at `index` by `added` others.
#define array_splice(a, index, removed, added, items) \
  ts_array_splice_(TS_REF_(a), index, removed, added, items)
#define array_insert(a, index, item) array_splice(a, index, 0, 1, TS_ITEM_(a, item))
#define array_erase(a, index) array_splice(a, index, 1, 0, NULL)

// Searching a sorted array sets `*found`, and `*index` to where the needle last is, or belongs.
// `compare(&element, needle)` answers as `strcmp` does. `field` is written as `.member`.
#define array_search_sorted_with(a, compare, needle, index, found) \
  TS_SEARCH_(a, 0, needle, index, found, compare(ts_probe_, ts_needle_))
#define array_search_sorted_by(a, field, needle, index, found) \
  TS_SEARCH_(a, 0, needle, index, found, TS_ORDER_((*ts_probe_) field, ts_needle_))

// Inserting into a sorted array does nothing if an equal element is there.
#define array_insert_sorted_with(a, compare, item) \
  TS_INSERT_(a, item, compare(ts_probe_, ts_needle_))
#define array_insert_sorted_by(a, field, item) \
  TS_INSERT_(a, item, TS_ORDER_((*ts_probe_) field, (*ts_needle_) field))

// The rest is private.

#define TS_ELEMENT_(a) __typeof__(*(a)->contents)
#define TS_ORDER_(x, y) (((int64_t)(x) > (int64_t)(y)) - ((int64_t)(x) < (int64_t)(y)))

// Any struct with the three members will do, in any order. Counts of another width do not compile.
#define TS_COUNT_(a, member) \
  offsetof(__typeof__(*(a)), member) * sizeof(char[sizeof(a)->member == sizeof(uint32_t) ? 1 : -1])
#define TS_REF_(a) \
  ts_array_ref_(a, offsetof(__typeof__(*(a)), contents), TS_COUNT_(a, size), TS_COUNT_(a, capacity), array_elem_size(a))

// A pointer to a copy of `item`, which outlasts the array's moving.
#ifdef __cplusplus
extern "C++" {
template <typename T> static inline const T *ts_array_item_(const T &item) { return &item; }
}
#define TS_ITEM_(a, item) ts_array_item_(static_cast<TS_ELEMENT_(a)>(item))
#define TS_COPY_(name, value) auto name = (value)
#define _array__cast(a, pointer) ((TS_ELEMENT_(a) *)(pointer))
#else
#define TS_ITEM_(a, item) ((TS_ELEMENT_(a)[1]){item})
#define TS_COPY_(name, value) __typeof__((void)0, (value)) name = (value)
#define _array__cast(a, pointer) (pointer)
#endif

// Assigning the item lets the compiler keep it in registers, which copying its bytes does not.
#ifdef __GNUC__
#define TS_PUSH_(a, item)                                               \
  __extension__({                                                       \
    TS_ELEMENT_(a) ts_item_ = (item);                                   \
    *(TS_ELEMENT_(a) *)ts_array_add_(TS_REF_(a)) = ts_item_;            \
  })
#else
#define TS_PUSH_(a, item) array_extend(a, 1, TS_ITEM_(a, item))
#endif

#define TS_SEARCH_(a, start, needle, index, found, order)                     \
  do {                                                                        \
    __typeof__(&*(a)) ts_sorted_ = (a);                                       \
    TS_COPY_(ts_needle_, needle);                                             \
    uint32_t ts_low_ = (start), ts_high_ = ts_sorted_->size;                  \
    bool ts_hit_ = false;                                                     \
    while (ts_low_ < ts_high_) {                                              \
      uint32_t ts_middle_ = ts_low_ + (ts_high_ - ts_low_) / 2;               \
      TS_ELEMENT_(ts_sorted_) *ts_probe_ = ts_sorted_->contents + ts_middle_; \
      int ts_order_ = (order);                                                \
      if (ts_order_ == 0) ts_hit_ = true;                                     \
      if (ts_order_ <= 0) ts_low_ = ts_middle_ + 1;                           \
      else ts_high_ = ts_middle_;                                             \
    }                                                                         \
    *(index) = ts_low_ - ts_hit_;                                             \
    *(found) = ts_hit_;                                                       \
  } while (0)

#define TS_INSERT_(a, item, order)                              \
  do {                                                          \
    __typeof__(&*(a)) ts_into_ = (a);                           \
    TS_ELEMENT_(ts_into_) ts_new_ = (item);                     \
    uint32_t ts_place_;                                         \
    bool ts_present_;                                           \
    TS_SEARCH_(ts_into_, 0, &ts_new_, &ts_place_, &ts_present_, order); \
    if (!ts_present_) array_insert(ts_into_, ts_place_, ts_new_); \
  } while (0)

// Where the members of any array are, and the size of its elements.
typedef struct { void *contents; uint32_t *size, *capacity; size_t width; } TSArrayRef_;

#ifdef __GNUC__
#define TS_INLINE_ static inline __attribute__((always_inline))
#else
#define TS_INLINE_ static inline
#endif

TS_INLINE_ TSArrayRef_ ts_array_ref_(const void *array, size_t contents, size_t size, size_t capacity, size_t width) {
  char *bytes = (char *)array;
  TSArrayRef_ ref = {bytes + contents, (uint32_t *)(void *)(bytes + size), (uint32_t *)(void *)(bytes + capacity), width};
  return ref;
}

// The pointer is copied in and out, as a cast would break the aliasing rules.
TS_INLINE_ char *ts_array_bytes_(TSArrayRef_ a) {
  char *bytes;
  memcpy(&bytes, a.contents, sizeof bytes);
  return bytes;
}

TS_INLINE_ void ts_array_set_(TSArrayRef_ a, char *bytes, uint32_t size, uint32_t capacity) {
  memcpy(a.contents, &bytes, sizeof bytes);
  *a.size = size, *a.capacity = capacity;
}

TS_INLINE_ void ts_array_init_(TSArrayRef_ a) { ts_array_set_(a, NULL, 0, 0); }

TS_INLINE_ void ts_array_delete_(TSArrayRef_ a) {
  if (ts_array_bytes_(a)) ts_free(ts_array_bytes_(a));
  ts_array_init_(a);
}

TS_INLINE_ void ts_array_swap_(TSArrayRef_ a, TSArrayRef_ b) {
  char *bytes = ts_array_bytes_(a);
  uint32_t size = *a.size, capacity = *a.capacity;
  ts_array_set_(a, ts_array_bytes_(b), *b.size, *b.capacity);
  ts_array_set_(b, bytes, size, capacity);
}

TS_INLINE_ void *ts_array_get_(TSArrayRef_ a, uint32_t index) {
  assert(index < *a.size);
  return ts_array_bytes_(a) + a.width * index;
}

TS_INLINE_ void *ts_array_back_(TSArrayRef_ a) { return ts_array_get_(a, *a.size - 1); }

TS_INLINE_ void *ts_array_pop_(TSArrayRef_ a) { return ts_array_bytes_(a) + a.width * --*a.size; }

// This and the other functions that can move the contents give their new address.
TS_INLINE_ void *ts_array_reserve_(TSArrayRef_ a, uint32_t capacity) {
  char *bytes = ts_array_bytes_(a);
  if (capacity <= *a.capacity) return bytes;
  bytes = (char *)(bytes ? ts_realloc(bytes, a.width * capacity) : ts_malloc(a.width * capacity));
  if (!bytes) abort();
  ts_array_set_(a, bytes, *a.size, capacity);
  return bytes;
}

// Sets the size, leaving new elements undefined.
TS_INLINE_ char *ts_array_resize_(TSArrayRef_ a, uint32_t size) {
  if (size > *a.capacity) {
    uint32_t ample = *a.capacity < 4 ? 8 : 2 * *a.capacity;
    ts_array_reserve_(a, size > ample ? size : ample);
  }
  *a.size = size;
  return ts_array_bytes_(a);
}

TS_INLINE_ void *ts_array_add_(TSArrayRef_ a) {
  uint32_t size = *a.size;
  return ts_array_resize_(a, size + 1) + a.width * size;
}

TS_INLINE_ void ts_array_fill_(char *to, const void *items, size_t bytes) {
  if (items) memmove(to, items, bytes);
  else memset(to, 0, bytes);
}

TS_INLINE_ void *ts_array_extend_(TSArrayRef_ a, uint32_t count, const void *items) {
  uint32_t size = *a.size;
  if (count > 0) ts_array_fill_(ts_array_resize_(a, size + count) + a.width * size, items, a.width * count);
  return ts_array_bytes_(a);
}

TS_INLINE_ void *ts_array_push_all_(TSArrayRef_ a, TSArrayRef_ from) {
  uint32_t size = *a.size, count = *from.size;
  char *bytes = ts_array_resize_(a, size + count);
  // `from` is read only now, because it may be the array that has just moved.
  if (count > 0) ts_array_fill_(bytes + a.width * size, ts_array_bytes_(from), a.width * count);
  return bytes;
}

TS_INLINE_ void *ts_array_assign_(TSArrayRef_ a, TSArrayRef_ from) {
  if (a.size == from.size) return ts_array_bytes_(a);
  *a.size = 0;
  return ts_array_push_all_(a, from);
}

TS_INLINE_ void *ts_array_splice_(TSArrayRef_ a, uint32_t index, uint32_t removed, uint32_t added, const void *items) {
  uint32_t size = *a.size;
  assert(index <= size && removed <= size - index);
  if (removed == 0 && added == 0) return ts_array_bytes_(a);
  char *gap = ts_array_resize_(a, size - removed + added) + a.width * index;
  memmove(gap + a.width * added, gap + a.width * removed, a.width * (size - index - removed));
  ts_array_fill_(gap, items, a.width * added);
  return ts_array_bytes_(a);
}

// Tree-sitter's header has these helpers, and a scanner's own macros can be built on them.

#define _compare_int(pointer, value) TS_ORDER_(*(pointer), value)
#define _array__search_sorted(a, start, compare, field, needle, index, found) \
  TS_SEARCH_(a, start, needle, index, found, compare(&((*ts_probe_) field), ts_needle_))

#define TS_PARTS_(contents, size, capacity, width) TSArrayRef_ a = {&(contents), size, capacity, width}

static inline void *_array__reserve(void *contents, uint32_t *capacity, size_t width, uint32_t wanted) {
  uint32_t size = 0;
  TS_PARTS_(contents, &size, capacity, width);
  return ts_array_reserve_(a, wanted);
}

static inline void *_array__grow(void *contents, uint32_t size, uint32_t *capacity, uint32_t count, size_t width) {
  TS_PARTS_(contents, &size, capacity, width);
  return ts_array_resize_(a, size + count);
}

static inline void *_array__splice(void *contents, uint32_t *size, uint32_t *capacity, size_t width,
                                   uint32_t index, uint32_t removed, uint32_t added, const void *items) {
  TS_PARTS_(contents, size, capacity, width);
  return ts_array_splice_(a, index, removed, added, items);
}

static inline void *_array__assign(void *contents, uint32_t *size, uint32_t *capacity,
                                   const void *items, uint32_t count, size_t width) {
  return _array__splice(contents, size, capacity, width, 0, *size, count, items);
}

static inline void _array__erase(void *contents, uint32_t *size, size_t width, uint32_t index) {
  uint32_t capacity = *size;
  _array__splice(contents, size, &capacity, width, index, 1, 0, NULL);
}

static inline void _array__swap(uint32_t *size, uint32_t *capacity, uint32_t *other_size, uint32_t *other_capacity) {
  char *none = NULL;
  TSArrayRef_ a = {&none, size, capacity, 0}, b = {&none, other_size, other_capacity, 0};
  ts_array_swap_(a, b);
}

#endif
