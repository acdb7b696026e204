// The interface between a parser, its external scanner and a runtime: Tree-sitter's ABI 15, of
// which ABI 14 is a prefix. Written by Treewright, and replaced on every `generate`.

#ifndef TREE_SITTER_PARSER_H_
#define TREE_SITTER_PARSER_H_

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

// A runtime's api.h declares these too.
#if !defined(TREE_SITTER_API_H_)
typedef uint16_t TSSymbol, TSStateId, TSFieldId;
typedef struct TSLanguage TSLanguage;
typedef struct TSLanguageMetadata { uint8_t major_version, minor_version, patch_version; } TSLanguageMetadata;
#endif

// For scanners

// The room that `serialize` has for a scanner's state, in bytes.
#define TREE_SITTER_SERIALIZATION_BUFFER_SIZE 1024

typedef struct TSLexer {
  // The next code point: 0 at the end of input, and -1 for a byte that does not decode.
  int32_t lookahead;
  // The token that was found. A scanner gives its position in the grammar's `externals`.
  TSSymbol result_symbol;
  // Moves past the lookahead. With `skip`, the token starts after it.
  void (*advance)(struct TSLexer *lexer, bool skip);
  // Ends the token here, however much further the scanner reads.
  void (*mark_end)(struct TSLexer *lexer);
  // The number of code points since the start of the line.
  uint32_t (*get_column)(struct TSLexer *lexer);
  // Whether this is the first character of one of the ranges being parsed.
  bool (*is_at_included_range_start)(const struct TSLexer *lexer);
  // Whether the input has ended, as opposed to holding a NUL.
  bool (*eof)(const struct TSLexer *lexer);
  // Writes to the parser's log.
  void (*log)(const struct TSLexer *lexer, const char *format, ...);
} TSLexer;

// For parsers

#define ts_builtin_sym_end 0
#define ts_builtin_sym_error ((TSSymbol)0xFFFF)

typedef struct { bool visible, named, supertype; } TSSymbolMetadata;
typedef struct { uint16_t index, length; } TSMapSlice, TSFieldMapSlice;
typedef struct { TSFieldId field_id; uint8_t child_index; bool inherited; } TSFieldMapEntry;

// How a parse state lexes, in ABI 14 and in ABI 15.
typedef struct { uint16_t lex_state, external_lex_state; } TSLexMode;
typedef struct { uint16_t lex_state, external_lex_state, reserved_word_set_id; } TSLexerMode;

typedef enum {
  TSParseActionTypeShift = 0,
  TSParseActionTypeReduce = 1,
  TSParseActionTypeAccept = 2,
  TSParseActionTypeRecover = 3
} TSParseActionType;

typedef union {
  struct { uint8_t type; TSStateId state; bool extra, repetition; } shift;
  struct { uint8_t type, child_count; TSSymbol symbol; int16_t dynamic_precedence; uint16_t production_id; } reduce;
  uint8_t type;
} TSParseAction;

// A list of actions is one `entry`, and then `count` actions.
typedef union {
  TSParseAction action;
  struct { uint8_t count; bool reusable; } entry;
} TSParseActionEntry;

struct TSLanguage {
  union { uint32_t abi_version, version; };
  uint32_t symbol_count, alias_count, token_count, external_token_count;
  uint32_t state_count, large_state_count, production_id_count, field_count;
  uint16_t max_alias_sequence_length;

  // Large states have a cell for every symbol. The others list groups: value, count, symbols.
  const uint16_t *parse_table, *small_parse_table;
  const uint32_t *small_parse_table_map;
  const TSParseActionEntry *parse_actions;

  const char *const *symbol_names, *const *field_names;
  const TSMapSlice *field_map_slices;  // by production
  const TSFieldMapEntry *field_map_entries;
  const TSSymbolMetadata *symbol_metadata;  // by symbol
  const TSSymbol *public_symbol_map, *alias_map, *alias_sequences;

  const void *lex_modes;  // by state: TSLexMode or TSLexerMode
  bool (*lex_fn)(TSLexer *lexer, TSStateId lex_state);
  bool (*keyword_lex_fn)(TSLexer *lexer, TSStateId lex_state);
  TSSymbol keyword_capture_token;  // the word token, or 0

  struct {
    const bool *states;  // the sets of valid tokens
    const TSSymbol *symbol_map;  // by the scanner's token number
    void *(*create)(void);
    void (*destroy)(void *scanner);
    bool (*scan)(void *scanner, TSLexer *lexer, const bool *valid_tokens);
    unsigned (*serialize)(void *scanner, char *buffer);
    void (*deserialize)(void *scanner, const char *buffer, unsigned length);
  } external_scanner;

  const TSStateId *primary_state_ids;  // ABI 14 ends here

  const char *name;
  const TSSymbol *reserved_words;  // sets, each padded with 0
  uint16_t max_reserved_word_set_size;
  uint32_t supertype_count;
  const TSSymbol *supertype_symbols;
  const TSMapSlice *supertype_map_slices;  // by symbol
  const TSSymbol *supertype_map_entries;
  TSLanguageMetadata metadata;
};

// For parsers that Tree-sitter generated, which share a folder with this file whenever a project
// goes back to one. Their lexers are a `switch` on `state`, which these macros enter once a character.

typedef struct { int32_t start, end; } TSCharacterRange;

static inline bool set_contains(const TSCharacterRange *sorted, uint32_t count, int32_t c) {
  const TSCharacterRange *end = sorted + count;
  while (sorted < end) {
    const TSCharacterRange *middle = sorted + (end - sorted) / 2;
    if (c < middle->start) end = middle;
    else if (c > middle->end) sorted = middle + 1;
    else return true;
  }
  return false;
}

#if defined(__GNUC__) || defined(__clang__)
#define UNUSED __attribute__((unused))
#else
#define UNUSED
#endif

// Scanners use these macros too, and with them the variables and labels, so those keep their names.
#define START_LEXER()                             \
  bool result = false, skip = false, eof = false; \
  int32_t lookahead;                              \
  if (false) {                                    \
    goto next_state;                              \
  next_state:                                     \
    lexer->advance(lexer, skip);                  \
    goto start;                                   \
  }                                               \
  start:                                          \
  lookahead = lexer->lookahead, skip = false;     \
  (void)lookahead, (void)eof;

#define ADVANCE(target) { state = (target); goto next_state; }
#define SKIP(target) { skip = true; ADVANCE(target) }
#define ACCEPT_TOKEN(token) lexer->result_symbol = (token), lexer->mark_end(lexer), result = true;
#define END_STATE() return result;

// Takes pairs of a character and the state that it leads to.
#define ADVANCE_MAP(...) {                                                          \
    static const uint16_t ts_pairs_[] = {__VA_ARGS__};                              \
    const uint16_t *ts_pair_ = ts_pairs_;                                           \
    for (; ts_pair_ < ts_pairs_ + sizeof ts_pairs_ / sizeof *ts_pairs_; ts_pair_ += 2) \
      if (ts_pair_[0] == lookahead) ADVANCE(ts_pair_[1])                            \
  }

#define STATE(number) (number)
#define ACTIONS(slot) (slot)
#define SMALL_STATE(number) ((number) - LARGE_STATE_COUNT)

#define SHIFT(target) {{.shift = {TSParseActionTypeShift, target, false, false}}}
#define SHIFT_REPEAT(target) {{.shift = {TSParseActionTypeShift, target, false, true}}}
#define SHIFT_EXTRA() {{.shift = {TSParseActionTypeShift, 0, true, false}}}
#define REDUCE(rule, count, ...) \
  {{.reduce = {.type = TSParseActionTypeReduce, .child_count = count, .symbol = rule, __VA_ARGS__}}}
#define ACCEPT_INPUT() {{.type = TSParseActionTypeAccept}}
#define RECOVER() {{.type = TSParseActionTypeRecover}}

#ifdef __cplusplus
}
#endif

#endif
