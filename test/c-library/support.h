/* Helpers for the C programs in this folder. */

typedef struct { char *bytes; uint32_t length; } Text;

static inline Text read_text(const char *path) {
  Text text = {NULL, 0};
  size_t capacity = 0;
  FILE *file = fopen(path, "rb");
  assert(file);
  text.length = getdelim(&text.bytes, &capacity, '\0', file);
  fclose(file);
  return text;
}

static inline TSPoint point_at(Text text, uint32_t byte) {
  TSPoint point = {0, 0};
  for (uint32_t i = 0; i < byte; i++)
    point = text.bytes[i] == '\n' ? (TSPoint){point.row + 1, 0} : (TSPoint){point.row, point.column + 1};
  return point;
}

static inline TSInputEdit insert(Text *text, uint32_t at, const char *addition) {
  uint32_t length = strlen(addition);
  text->bytes = realloc(text->bytes, text->length + length + 1);
  memmove(text->bytes + at + length, text->bytes + at, text->length - at + 1);
  memcpy(text->bytes + at, addition, length);
  text->length += length;
  return (TSInputEdit){at, at, at + length, point_at(*text, at), point_at(*text, at), point_at(*text, at + length)};
}

static inline const TSLanguage *load_language(const char *path, const char *name, void **library) {
  const TSLanguage *(*function)(void);
  *library = dlopen(path, RTLD_NOW);
  assert(*library);
  *(void **)&function = dlsym(*library, name);
  return function();
}

/* Moves to the next node in pre-order. */
static inline bool step(TSTreeCursor *cursor) {
  if (ts_tree_cursor_goto_first_child(cursor)) return true;
  while (!ts_tree_cursor_goto_next_sibling(cursor))
    if (!ts_tree_cursor_goto_parent(cursor)) return false;
  return true;
}
