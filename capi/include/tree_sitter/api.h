/* Treewright's C library. It has the functions, layouts and ownership rules of Tree-sitter 0.27, so
 * a program may be compiled against either header and run with either library.
 *
 * Throughout:
 * - Offsets and columns count bytes, from 0. Only '\n' starts a row. Ranges exclude their end.
 * - What a `_new` or `_copy` function or a parse returns is yours, until you pass it to the matching
 *   `_delete`, which also accepts NULL. Any other pointer is lent, unless its comment says "Free it".
 * - A string that comes with a length needs no terminator.
 * - Use a parser, cursor or iterator on one thread at a time. Languages, queries and trees may be
 *   read on many, while none is changing them. */

#ifndef TREE_SITTER_API_H_
#define TREE_SITTER_API_H_

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Defined only by this header. */
#define TREEWRIGHT 1

/* The newest and the oldest ABI of a compiled grammar that the library reads. */
#define TREE_SITTER_LANGUAGE_VERSION 15
#define TREE_SITTER_MIN_COMPATIBLE_LANGUAGE_VERSION 13

/* ---- Memory ---- */

/* Chooses the functions behind every result marked "Free it", which you then release with
 * `new_free` instead of `free`. Scanners built with TREE_SITTER_REUSE_ALLOCATOR use them too. The
 * library's own objects do not. NULL stands for the C library's function. Call this before anything
 * else, and before starting threads. */
void ts_set_allocator(void *(*new_malloc)(size_t), void *(*new_calloc)(size_t, size_t),
                      void *(*new_realloc)(void *, size_t), void (*new_free)(void *));

/* ---- Places in a text ---- */

typedef struct TSPoint { uint32_t row, column; } TSPoint;

typedef struct TSRange {
  TSPoint start_point, end_point;
  uint32_t start_byte, end_byte;
} TSRange;

/* The text from the start to the old end was replaced by text that reaches the new end. */
typedef struct TSInputEdit {
  uint32_t start_byte, old_end_byte, new_end_byte;
  TSPoint start_point, old_end_point, new_end_point;
} TSInputEdit;

/* Moves a place to where it is after an edit. One inside the replaced text goes to the new end. */
void ts_point_edit(TSPoint *point, uint32_t *byte, const TSInputEdit *edit);
/* The same for a range. A bound inside the replaced text goes to the start of the edit. */
void ts_range_edit(TSRange *range, const TSInputEdit *edit);

/* ---- Languages ---- */

/* What a compiled grammar's `tree_sitter_<name>()` returns. Its library must stay loaded while
 * anything made with it is in use. Names and arrays from these functions last as long. */
typedef struct TSLanguage TSLanguage;
typedef uint16_t TSSymbol, TSFieldId, TSStateId;

typedef enum TSSymbolType {
  TSSymbolTypeRegular,   /* a named node */
  TSSymbolTypeAnonymous, /* a string in the grammar */
  TSSymbolTypeSupertype, /* hidden, but queries can name it */
  TSSymbolTypeAuxiliary  /* hidden */
} TSSymbolType;

/* The version that the grammar's author gave it. */
typedef struct TSLanguageMetadata { uint8_t major_version, minor_version, patch_version; } TSLanguageMetadata;

/* Languages are not counted, so the first returns its argument and the second does nothing. */
const TSLanguage *ts_language_copy(const TSLanguage *language);
void ts_language_delete(const TSLanguage *language);

/* Whether it has a lexer, and so can do more than name things. */
bool ts_language_is_parseable(const TSLanguage *language);
/* The ABI that it was compiled for. The second is the older name, which Emacs 30 imports. */
uint32_t ts_language_abi_version(const TSLanguage *language);
uint32_t ts_language_version(const TSLanguage *language);
/* Both are NULL before ABI 15. */
const char *ts_language_name(const TSLanguage *language);
const TSLanguageMetadata *ts_language_metadata(const TSLanguage *language);

/* Symbols, hidden ones included, are numbered from 0. ERROR is not counted: it is 65535. */
uint32_t ts_language_symbol_count(const TSLanguage *language);
/* NULL for a number that is no symbol. */
const char *ts_language_symbol_name(const TSLanguage *language, TSSymbol symbol);
TSSymbolType ts_language_symbol_type(const TSLanguage *language, TSSymbol symbol);
/* What `ts_node_symbol` gives for nodes of that name, or 0 if there can be none. */
TSSymbol ts_language_symbol_for_name(const TSLanguage *language, const char *name, uint32_t length, bool is_named);
/* The supertypes, and the symbols directly under one. There are none before ABI 15. */
const TSSymbol *ts_language_supertypes(const TSLanguage *language, uint32_t *count);
const TSSymbol *ts_language_subtypes(const TSLanguage *language, TSSymbol supertype, uint32_t *count);

/* Fields are numbered from 1. An unknown number gives NULL, and an unknown name 0. */
uint32_t ts_language_field_count(const TSLanguage *language);
const char *ts_language_field_name_for_id(const TSLanguage *language, TSFieldId field);
TSFieldId ts_language_field_id_for_name(const TSLanguage *language, const char *name, uint32_t length);

uint32_t ts_language_state_count(const TSLanguage *language);
/* The parse state after `symbol`, or 0 if it cannot come there. For a node, pass its
 * `ts_node_parse_state` and `ts_node_grammar_symbol`. */
TSStateId ts_language_next_state(const TSLanguage *language, TSStateId state, TSSymbol symbol);

/* Lists the symbols that can come next in a parse state, in no set order. */
typedef struct TSLookaheadIterator TSLookaheadIterator;

/* NULL if there is no such state. It starts before the first symbol. */
TSLookaheadIterator *ts_lookahead_iterator_new(const TSLanguage *language, TSStateId state);
void ts_lookahead_iterator_delete(TSLookaheadIterator *iterator);
/* Both start over. If there is no such state, they change nothing and return false. */
bool ts_lookahead_iterator_reset_state(TSLookaheadIterator *iterator, TSStateId state);
bool ts_lookahead_iterator_reset(TSLookaheadIterator *iterator, const TSLanguage *language, TSStateId state);
const TSLanguage *ts_lookahead_iterator_language(const TSLookaheadIterator *iterator);
/* Steps to the next symbol, if there is one. The two below describe it. */
bool ts_lookahead_iterator_next(TSLookaheadIterator *iterator);
TSSymbol ts_lookahead_iterator_current_symbol(const TSLookaheadIterator *iterator);
const char *ts_lookahead_iterator_current_symbol_name(const TSLookaheadIterator *iterator);

/* ---- Trees ---- */

typedef struct TSTree TSTree;

/* A node is a plain value, good until its tree is deleted. `id` is NULL only in the null node,
 * which searches return when they find nothing. No two nodes of a tree share an id; a node keeps it
 * through edits, and in the next tree if a reparse takes the node over. It is not an address, and
 * `context` is private. */
typedef struct TSNode {
  uint32_t context[4];
  const void *id;
  const TSTree *tree;
} TSNode;

/* Takes constant time. Editing or deleting either tree leaves the other as it is. */
TSTree *ts_tree_copy(const TSTree *tree);
void ts_tree_delete(TSTree *tree);
const TSLanguage *ts_tree_language(const TSTree *tree);
TSNode ts_tree_root_node(const TSTree *tree);
/* The root, as if the text began at that offset and point. */
TSNode ts_tree_root_node_with_offset(const TSTree *tree, uint32_t bytes, TSPoint extent);
/* The ranges of the text that were parsed. Free it. */
TSRange *ts_tree_included_ranges(const TSTree *tree, uint32_t *count);
/* Tells the tree of a change to its text. Call it for each change, in order, before you reparse. */
void ts_tree_edit(TSTree *tree, const TSInputEdit *edit);
/* Where the syntax differs between an edited tree and the one parsed from it. Text that changed
 * inside a token of the same kind is left out. Free it. */
TSRange *ts_tree_get_changed_ranges(const TSTree *old_tree, const TSTree *new_tree, uint32_t *count);
/* Writes it in Graphviz's DOT language. The descriptor stays open. */
void ts_tree_print_dot_graph(const TSTree *tree, int descriptor);

/* ---- Nodes ---- */

bool ts_node_is_null(TSNode node);
/* Whether they are one node of one `TSTree`. */
bool ts_node_eq(TSNode node, TSNode other);
const TSLanguage *ts_node_language(TSNode node);

/* Its kind, as a name and as a number. The `grammar` pair ignores an alias. */
const char *ts_node_type(TSNode node);
TSSymbol ts_node_symbol(TSNode node);
const char *ts_node_grammar_type(TSNode node);
TSSymbol ts_node_grammar_symbol(TSNode node);
/* It and its named descendants as an S-expression. Free it. */
char *ts_node_string(TSNode node);

uint32_t ts_node_start_byte(TSNode node);
uint32_t ts_node_end_byte(TSNode node);
TSPoint ts_node_start_point(TSNode node);
TSPoint ts_node_end_point(TSNode node);
/* A node that you keep across `ts_tree_edit` still starts where it did, until you call this. */
void ts_node_edit(TSNode *node, const TSInputEdit *edit);

bool ts_node_is_named(TSNode node);    /* it stands for a rule, not a string */
bool ts_node_is_extra(TSNode node);    /* it may appear anywhere, as a comment can */
bool ts_node_is_missing(TSNode node);  /* the parser made it up in order to go on */
bool ts_node_is_error(TSNode node);    /* it is text that did not fit the grammar */
bool ts_node_has_error(TSNode node);   /* it is, or holds, one of those two */
bool ts_node_has_changes(TSNode node); /* an edit has touched it */

/* The parse states before and after a token. Other nodes give 65535. */
TSStateId ts_node_parse_state(TSNode node);
TSStateId ts_node_next_parse_state(TSNode node);

TSNode ts_node_parent(TSNode node);
/* The child that is, or holds, `descendant`. */
TSNode ts_node_child_with_descendant(TSNode node, TSNode descendant);
/* Going forward passes over zero-width siblings at the node's very end. */
TSNode ts_node_next_sibling(TSNode node);
TSNode ts_node_next_named_sibling(TSNode node);
TSNode ts_node_prev_sibling(TSNode node);
TSNode ts_node_prev_named_sibling(TSNode node);

/* Children are indexed from 0. To visit them all, a cursor is faster. */
uint32_t ts_node_child_count(TSNode node);
TSNode ts_node_child(TSNode node, uint32_t index);
uint32_t ts_node_named_child_count(TSNode node);
TSNode ts_node_named_child(TSNode node, uint32_t index);
/* NULL if that child has no field. */
const char *ts_node_field_name_for_child(TSNode node, uint32_t index);
const char *ts_node_field_name_for_named_child(TSNode node, uint32_t index);
/* The first child with that field. */
TSNode ts_node_child_by_field_id(TSNode node, TSFieldId field);
TSNode ts_node_child_by_field_name(TSNode node, const char *name, uint32_t length);
/* The first child that ends after `byte`. */
TSNode ts_node_first_child_for_byte(TSNode node, uint32_t byte);
TSNode ts_node_first_named_child_for_byte(TSNode node, uint32_t byte);

/* It counts the node too. */
uint32_t ts_node_descendant_count(TSNode node);
/* The smallest descendant that covers the range, or else the node. */
TSNode ts_node_descendant_for_byte_range(TSNode node, uint32_t start, uint32_t end);
TSNode ts_node_named_descendant_for_byte_range(TSNode node, uint32_t start, uint32_t end);
TSNode ts_node_descendant_for_point_range(TSNode node, TSPoint start, TSPoint end);
TSNode ts_node_named_descendant_for_point_range(TSNode node, TSPoint start, TSPoint end);

/* ---- Tree cursors ---- */

/* The fastest way to visit many nodes. It cannot leave the node that it was made on, its origin.
 * Assigning it moves it; to have two, use `ts_tree_cursor_copy`. Its members are private. */
typedef struct TSTreeCursor {
  const void *tree, *id;
  uint32_t context[3];
} TSTreeCursor;

TSTreeCursor ts_tree_cursor_new(TSNode origin);
TSTreeCursor ts_tree_cursor_copy(const TSTreeCursor *cursor);
void ts_tree_cursor_delete(TSTreeCursor *cursor);
/* Like `_new` and `_copy`, into a cursor that exists, was deleted, or is all zeros. */
void ts_tree_cursor_reset(TSTreeCursor *cursor, TSNode origin);
void ts_tree_cursor_reset_to(TSTreeCursor *cursor, const TSTreeCursor *model);

TSNode ts_tree_cursor_current_node(const TSTreeCursor *cursor);
/* NULL or 0 if the node has no field. The origin never has one. */
const char *ts_tree_cursor_current_field_name(const TSTreeCursor *cursor);
TSFieldId ts_tree_cursor_current_field_id(const TSTreeCursor *cursor);
/* Both are 0 at the origin. Descendants are indexed in pre-order. */
uint32_t ts_tree_cursor_current_depth(const TSTreeCursor *cursor);
uint32_t ts_tree_cursor_current_descendant_index(const TSTreeCursor *cursor);

/* Where there is no such node, these stay put and return false. */
bool ts_tree_cursor_goto_parent(TSTreeCursor *cursor);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *cursor);
bool ts_tree_cursor_goto_last_child(TSTreeCursor *cursor);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *cursor);
bool ts_tree_cursor_goto_previous_sibling(TSTreeCursor *cursor);
void ts_tree_cursor_goto_descendant(TSTreeCursor *cursor, uint32_t index);
/* These go to the first child that ends after the place, and return its index, or else -1. */
int64_t ts_tree_cursor_goto_first_child_for_byte(TSTreeCursor *cursor, uint32_t byte);
int64_t ts_tree_cursor_goto_first_child_for_point(TSTreeCursor *cursor, TSPoint point);

/* ---- Parsers ---- */

typedef struct TSParser TSParser;

typedef enum TSInputEncoding {
  TSInputEncodingUTF8, TSInputEncodingUTF16LE, TSInputEncodingUTF16BE, TSInputEncodingCustom
} TSInputEncoding;

/* Stores the first character of `bytes`, or -1 if it is invalid or cut off, and returns its width. */
typedef uint32_t (*TSDecodeFunction)(const uint8_t *bytes, uint32_t length, int32_t *character);
typedef TSDecodeFunction DecodeFunction;

/* A text that comes in pieces. */
typedef struct TSInput {
  void *payload;
  /* Returns some of the text from a place on: any amount, but none only at its end. The piece must
   * last until the next call. */
  const char *(*read)(void *payload, uint32_t byte, TSPoint point, uint32_t *length);
  TSInputEncoding encoding;
  TSDecodeFunction decode; /* only for TSInputEncodingCustom */
} TSInput;

typedef struct TSParseState {
  void *payload;
  uint32_t current_byte_offset; /* how far the parser has come */
  bool has_error;               /* whether it is recovering */
} TSParseState;

typedef struct TSParseOptions {
  void *payload;
  bool (*progress_callback)(TSParseState *state); /* called now and then; true cancels */
} TSParseOptions;

typedef enum TSLogType { TSLogTypeParse, TSLogTypeLex } TSLogType;

/* Hears of each token and action. The messages are for people, and their wording may change. */
typedef struct TSLogger {
  void *payload;
  void (*log)(void *payload, TSLogType source, const char *message);
} TSLogger;

TSParser *ts_parser_new(void);
void ts_parser_delete(TSParser *parser);

/* False if the language's ABI is out of range or it cannot parse. The parser then has none. */
bool ts_parser_set_language(TSParser *parser, const TSLanguage *language);
const TSLanguage *ts_parser_language(const TSParser *parser);

/* Limits parsing to a copy of these ranges; none stands for the whole text. If they overlap or are
 * out of order, nothing changes and the result is false. */
bool ts_parser_set_included_ranges(TSParser *parser, const TSRange *ranges, uint32_t count);
/* Lent until they are next set. */
const TSRange *ts_parser_included_ranges(const TSParser *parser, uint32_t *count);

/* Any text gives a tree. `old_tree` is NULL, or the edited tree of an earlier version of the text,
 * which makes the parse faster and stays yours. The result is NULL only if there is no language,
 * `old_tree` is of another one, the text is about 4 GiB long, or the parse was cancelled. After
 * that the next call resumes it, unless `ts_parser_reset` comes first. */
TSTree *ts_parser_parse(TSParser *parser, const TSTree *old_tree, TSInput input);
TSTree *ts_parser_parse_with_options(TSParser *parser, const TSTree *old_tree, TSInput input, TSParseOptions options);
/* The same for a text in one piece, which is the fastest way. The first takes UTF-8. */
TSTree *ts_parser_parse_string(TSParser *parser, const TSTree *old_tree, const char *text, uint32_t length);
TSTree *ts_parser_parse_string_encoding(TSParser *parser, const TSTree *old_tree, const char *text,
                                        uint32_t length, TSInputEncoding encoding);
void ts_parser_reset(TSParser *parser);

/* Only in Treewright. With repair on, the next parses build the tree of broken text from its likeliest
 * repairs: MISSING nodes for the tokens that it lacks, and ERROR nodes for those that it should not
 * have. It is off in a new parser, which recovers from errors as Tree-sitter does. */
void tw_parser_set_repair(TSParser *parser, bool repair);

/* Only in Treewright: descriptions of syntax errors. Strings are UTF-8, whatever the text's encoding. */
typedef struct TWEdit {
  TSRange range;
  const char *text; /* what to put in its place */
} TWEdit;

typedef struct TWRepair {
  const char *message; /* such as "insert `,`" */
  const TWEdit *edits; /* in the order of the text */
  uint32_t edit_count;
} TWRepair;

typedef struct TWDiagnostic {
  const char *message; /* such as "expected `,` or `]`, found `2`" */
  TSRange range;       /* of the first token that the parser could not take */
  const char *construct; /* the kind of node that the error is in, or NULL at the top level */
  TSRange construct_range;
  const TSSymbol *expected;
  const TWRepair *repairs; /* from the best */
  uint32_t expected_count, repair_count;
} TWDiagnostic;

typedef struct TWDiagnostics TWDiagnostics;

/* Describes up to `most` errors of a text, in order. `tree` is that of the text, made with repair on or
 * off. For a custom encoding the result is NULL. The next two functions accept NULL. */
TWDiagnostics *tw_parser_diagnose(TSParser *parser, const TSTree *tree, const char *text, uint32_t length,
                                  TSInputEncoding encoding, uint32_t most);
/* All that this leads to lasts until `diagnostics` is deleted. */
const TWDiagnostic *tw_diagnostics_list(const TWDiagnostics *diagnostics, uint32_t *count);
void tw_diagnostics_delete(TWDiagnostics *diagnostics);

/* A logger whose `log` is NULL turns logging off. The payload stays yours. */
void ts_parser_set_logger(TSParser *parser, TSLogger logger);
TSLogger ts_parser_logger(const TSParser *parser);
/* Makes each parse write its log there as a DOT graph; a negative number stops that. The descriptor
 * is closed when you next call this, but not when you delete the parser. */
void ts_parser_print_dot_graphs(TSParser *parser, int descriptor);

/* ---- Queries ---- */

/* Patterns, captures and strings are each numbered from 0, in the order of the query's text. */
typedef struct TSQuery TSQuery;

typedef enum TSQueryError {
  TSQueryErrorNone,
  TSQueryErrorSyntax,
  TSQueryErrorNodeType,  /* the language has no such kind */
  TSQueryErrorField,     /* or no such field */
  TSQueryErrorCapture,   /* a predicate names a capture that has not appeared yet */
  TSQueryErrorStructure, /* no tree can match the pattern */
  TSQueryErrorLanguage   /* it is NULL, or its ABI is out of range */
} TSQueryError;

/* How many nodes a capture takes in one match. */
typedef enum TSQuantifier {
  TSQuantifierZero, TSQuantifierZeroOrOne, TSQuantifierZeroOrMore, TSQuantifierOne, TSQuantifierOneOrMore
} TSQuantifier;

typedef enum TSQueryPredicateStepType {
  TSQueryPredicateStepTypeDone,    /* ends one predicate */
  TSQueryPredicateStepTypeCapture, /* `value_id` is a capture's number */
  TSQueryPredicateStepTypeString   /* `value_id` is a string's number */
} TSQueryPredicateStepType;

typedef struct TSQueryPredicateStep { TSQueryPredicateStepType type; uint32_t value_id; } TSQueryPredicateStep;

/* On a fault it returns NULL, and stores the fault's offset and sort. */
TSQuery *ts_query_new(const TSLanguage *language, const char *source, uint32_t length,
                      uint32_t *error_offset, TSQueryError *error);
TSQuery *ts_query_copy(const TSQuery *query);
void ts_query_delete(TSQuery *query);

uint32_t ts_query_pattern_count(const TSQuery *query);
/* Where a pattern lies in the query's text. It ends where the next one starts. */
uint32_t ts_query_start_byte_for_pattern(const TSQuery *query, uint32_t pattern);
uint32_t ts_query_end_byte_for_pattern(const TSQuery *query, uint32_t pattern);
/* Whether its top level is a single node. */
bool ts_query_is_pattern_rooted(const TSQuery *query, uint32_t pattern);
/* Whether its top level is several siblings, so that a match can depend on distant nodes. */
bool ts_query_is_pattern_non_local(const TSQuery *query, uint32_t pattern);
/* Whether a match that has come to this offset of the query's text is sure to be completed. */
bool ts_query_is_pattern_guaranteed_at_step(const TSQuery *query, uint32_t offset);
/* Each predicate is its name as a string, its arguments, and an end mark. Evaluating them is up to
 * you: the library does not have the text. */
const TSQueryPredicateStep *ts_query_predicates_for_pattern(const TSQuery *query, uint32_t pattern, uint32_t *count);

/* Names and strings last as long as the query. They have a terminator, which `length` leaves out. */
uint32_t ts_query_capture_count(const TSQuery *query);
const char *ts_query_capture_name_for_id(const TSQuery *query, uint32_t capture, uint32_t *length);
TSQuantifier ts_query_capture_quantifier_for_id(const TSQuery *query, uint32_t pattern, uint32_t capture);
uint32_t ts_query_string_count(const TSQuery *query);
const char *ts_query_string_value_for_id(const TSQuery *query, uint32_t string, uint32_t *length);

/* These cannot be undone. All numbers stay as they are. */
void ts_query_disable_capture(TSQuery *query, const char *name, uint32_t length);
void ts_query_disable_pattern(TSQuery *query, uint32_t pattern);

/* ---- Query cursors ---- */

/* One search at a time. Its settings last from one to the next. */
typedef struct TSQueryCursor TSQueryCursor;

typedef struct TSQueryCapture { TSNode node; uint32_t index; } TSQueryCapture;

typedef struct TSQueryMatch {
  uint32_t id;
  uint16_t pattern_index, capture_count;
  const TSQueryCapture *captures; /* lent until the cursor next moves */
} TSQueryMatch;

typedef struct TSQueryCursorState { void *payload; uint32_t current_byte_offset; } TSQueryCursorState;

typedef struct TSQueryCursorOptions {
  void *payload;
  /* Called now and then. True ends the search, though matches that are complete still come. */
  bool (*progress_callback)(TSQueryCursorState *state);
} TSQueryCursorOptions;

TSQueryCursor *ts_query_cursor_new(void);
void ts_query_cursor_delete(TSQueryCursor *cursor);

/* Starts searching a node and its descendants. The query and the tree must outlast the search. */
void ts_query_cursor_exec(TSQueryCursor *cursor, const TSQuery *query, TSNode node);
void ts_query_cursor_exec_with_options(TSQueryCursor *cursor, const TSQuery *query, TSNode node,
                                       const TSQueryCursorOptions *options);
/* Gives the matches in the order in which they are completed, and false after the last. */
bool ts_query_cursor_next_match(TSQueryCursor *cursor, TSQueryMatch *match);
/* Gives the captures in the order of the text, each as a match and an index into its captures. */
bool ts_query_cursor_next_capture(TSQueryCursor *cursor, TSQueryMatch *match, uint32_t *index);
/* Drops a match's remaining captures, as when one of its predicates has failed. */
void ts_query_cursor_remove_match(TSQueryCursor *cursor, uint32_t id);

/* Keeps to matches that meet a range, or for `containing`, that lie wholly inside it. An end of 0
 * means no end. If the start is after the end, nothing changes and the result is false. */
bool ts_query_cursor_set_byte_range(TSQueryCursor *cursor, uint32_t start, uint32_t end);
bool ts_query_cursor_set_point_range(TSQueryCursor *cursor, TSPoint start, TSPoint end);
bool ts_query_cursor_set_containing_byte_range(TSQueryCursor *cursor, uint32_t start, uint32_t end);
bool ts_query_cursor_set_containing_point_range(TSQueryCursor *cursor, TSPoint start, TSPoint end);
/* How far below the searched node a match may start: 0 is only at it, UINT32_MAX anywhere. */
void ts_query_cursor_set_max_start_depth(TSQueryCursor *cursor, uint32_t depth);
/* How many matches may be under way at once. Past it the oldest is lost. At first only the library's
   own limits apply, and `did_exceed` tells of those too. */
void ts_query_cursor_set_match_limit(TSQueryCursor *cursor, uint32_t limit);
uint32_t ts_query_cursor_match_limit(const TSQueryCursor *cursor);
bool ts_query_cursor_did_exceed_match_limit(const TSQueryCursor *cursor);

/* ---- Wasm ---- */

/* Wasm parsers are not supported. These are here so that a program which mentions them links. */
typedef struct wasm_engine_t TSWasmEngine;
typedef struct TSWasmStore TSWasmStore;

typedef enum {
  TSWasmErrorKindNone, TSWasmErrorKindParse, TSWasmErrorKindCompile, TSWasmErrorKindInstantiate,
  TSWasmErrorKindAllocate
} TSWasmErrorKind;

typedef struct { TSWasmErrorKind kind; char *message; } TSWasmError;

/* These two return NULL and store an error whose message says why. Free it. */
TSWasmStore *ts_wasm_store_new(TSWasmEngine *engine, TSWasmError *error);
const TSLanguage *ts_wasm_store_load_language(TSWasmStore *store, const char *name, const char *wasm,
                                              uint32_t length, TSWasmError *error);
/* These do nothing, and return 0, false or NULL. */
void ts_wasm_store_delete(TSWasmStore *store);
size_t ts_wasm_store_language_count(const TSWasmStore *store);
bool ts_language_is_wasm(const TSLanguage *language);
void ts_parser_set_wasm_store(TSParser *parser, TSWasmStore *store);
TSWasmStore *ts_parser_take_wasm_store(TSParser *parser);

/* Tree-sitter has dropped these since 0.24 or 0.25, and programs that were built for those import them. */

/* A parse returns NULL once it has taken this long, or once the flag is not 0. As after a progress
 * callback has cancelled it, the next call resumes it. 0 is no timeout, and NULL is no flag. */
void ts_parser_set_timeout_micros(TSParser *parser, uint64_t timeout);
uint64_t ts_parser_timeout_micros(const TSParser *parser);
void ts_parser_set_cancellation_flag(TSParser *parser, const size_t *flag);
const size_t *ts_parser_cancellation_flag(const TSParser *parser);
/* A search ends this long after `ts_query_cursor_exec` started it. */
void ts_query_cursor_set_timeout_micros(TSQueryCursor *cursor, uint64_t timeout);
uint64_t ts_query_cursor_timeout_micros(const TSQueryCursor *cursor);
/* Like `ts_node_child_with_descendant`, but null if the descendant is itself a child. */
TSNode ts_node_child_containing_descendant(TSNode node, TSNode descendant);

#ifdef __cplusplus
}
#endif

#endif
