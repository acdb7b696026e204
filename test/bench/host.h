/* A host program that does what editors and tools do. The benchmark links it once to each runtime.

   usage: host PROBE PARSER_LIBRARY FUNCTION ARGUMENT...

   Each line of its output is a row: a name, a digest of the answers, and one time or more in seconds, with
   tabs between them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tree_sitter/api.h>

typedef struct {
  char *bytes;
  uint32_t size;
} Text;

extern const TSLanguage *language;

/* The processor time of this thread. */
double now(void);
void row(const char *name, uint64_t digest, double seconds);
/* The text has room to grow to twice its size and more. */
Text read_text(const char *path);
TSParser *new_parser(void);
TSQuery *read_query(const char *path);
TSPoint point_after(TSPoint point, const char *bytes, uint32_t size);
/* A number below `limit`, from a sequence that is the same on every run. */
uint32_t pick(uint32_t limit);
/* Goes to the next node in pre-order. */
bool goto_next(TSTreeCursor *cursor);
uint64_t digest_of(const TSTree *tree);
/* Reads the captures on some rows, and gives their number. */
uint32_t read_captures(TSQueryCursor *cursor, const TSQuery *query, const TSTree *tree, uint32_t first, uint32_t count);

static inline uint64_t mix(uint64_t digest, uint64_t value) { return digest * 31 + value; }

/* Each takes the arguments after the function, which end with a null. */
void first_parse(char **files);
void typing(char **file_query_and_texts);
void nodes(char **file);
void input(char **utf8_and_utf16_file);
void many_edits(char **file);
void viewport(char **file_and_query);
