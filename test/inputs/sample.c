#include <stdio.h>
#define LIMIT(n) ((n) * 2)

/* A ring of trunks. Größe is in metres. */
typedef struct ring { int width : 4; struct ring *next; } ring;
enum season { SPRING = 1, AUTUMN };

#ifdef VERBOSE
static const char *names[] = { [0] = "oak", "ash\n" };
#endif

int age(const ring *first, int (*weigh)(int), ...) {
    unsigned long total = 0;
    ring *last;
    for (const ring *r = first; r; r = r->next) {
        total += (size)*weigh + (r->width) * sizeof(ring); // cast or product
        if (total > LIMIT(9)) goto done; else if (!r) continue;
    }
    switch (total) { case 'a': break; default: total--; }
done:
    return total ? weigh(total) : -1;
}
