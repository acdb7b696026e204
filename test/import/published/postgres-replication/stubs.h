// What the lexer's actions need.
#include <stdbool.h>

typedef unsigned uint32;
typedef unsigned long long uint64, XLogRecPtr;
typedef void Node, List, DefElem;
typedef int StringInfoData;

#define ereport(...) exit(1)
#define downcase_truncate_identifier(...) NULL
#define truncate_identifier(...)

static void startlit(void) {}
static char *litbufdup(void) { return ""; }
static void addlit(char *text, int length) {}
static void addlitchar(unsigned char character) {}
