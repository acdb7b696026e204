#define QUOTE '|'
