// Parses with jq's own code. What its actions refuse, such as a division by zero, is no syntax error.
#include <stdarg.h>
#include <string.h>

#include "compile.h"
#include "jq_parser.h"

static int errors;

void locfile_locate(struct locfile *file, location place, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  errors += strstr(va_arg(arguments, const char *), "syntax error") != NULL;
}

const void *_jq_memmem(const void *text, size_t length, const void *part, size_t size) {
  return memmem(text, length, part, size);
}

int locfile_get_line(struct locfile *file, int offset) { return 0; }
struct locfile *locfile_retain(struct locfile *file) { return file; }
void locfile_free(struct locfile *file) {}

int accepts(const char *sentence) {
  struct locfile file = {.fname = jv_string(""), .data = sentence, .length = strlen(sentence)};
  block program;
  jq_parse(&file, &program);
  return errors == 0;
}
