// Allocation for external scanners. Written by Treewright, and replaced on every `generate`.

#ifndef TREE_SITTER_ALLOC_H_
#define TREE_SITTER_ALLOC_H_

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

// With TREE_SITTER_REUSE_ALLOCATOR, a scanner follows its host's `ts_set_allocator`.
#ifdef TREE_SITTER_REUSE_ALLOCATOR
#define TS_ALLOCATOR_(name) ts_current_##name
#ifdef __cplusplus
extern "C" {
#endif
extern void *(*TS_ALLOCATOR_(malloc))(size_t);
extern void *(*TS_ALLOCATOR_(calloc))(size_t, size_t);
extern void *(*TS_ALLOCATOR_(realloc))(void *, size_t);
extern void (*TS_ALLOCATOR_(free))(void *);
#ifdef __cplusplus
}
#endif
#else
#define TS_ALLOCATOR_(name) name
#endif

// A build may define any of these itself.
#if !defined(ts_malloc)
#define ts_malloc TS_ALLOCATOR_(malloc)
#endif
#if !defined(ts_calloc)
#define ts_calloc TS_ALLOCATOR_(calloc)
#endif
#if !defined(ts_realloc)
#define ts_realloc TS_ALLOCATOR_(realloc)
#endif
#if !defined(ts_free)
#define ts_free TS_ALLOCATOR_(free)
#endif

#endif
