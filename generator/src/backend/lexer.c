typedef struct { uint32_t first_edge; uint16_t edge_count, token; } LexState;
typedef struct { uint16_t first_class, last_class, target; bool skip; } LexEdge;

// An automaton over classes of characters. Class 0 is the end of input, and 1 an undecodable byte.
typedef struct {
  uint32_t class_count, range_count, state_count, edge_count;
  const uint16_t *ascii_classes;
  const uint32_t *range_starts;
  const uint16_t *range_classes;
  const LexState *states;
  const LexEdge *edges;
} Dfa;

// How Treewright's runtime asks for the automata, to run them itself.
typedef struct { TSLexer lexer; uint32_t magic, version; const Dfa *dfas; } DfaRequest;

static unsigned rare_class(const Dfa *dfa, const TSLexer *lexer) {
  int32_t c = lexer->lookahead;
  if (c == 0) return lexer->eof(lexer) ? 0 : dfa->ascii_classes[0];
  if (c < 0) return 1;
  uint32_t range = 0;
  for (uint32_t count = dfa->range_count; count > 1; count -= count / 2) {
    if (dfa->range_starts[range + count / 2] <= (uint32_t)c) range += count / 2;
  }
  return dfa->range_classes[range];
}

static inline unsigned next_class(const Dfa *dfa, const TSLexer *lexer) {
  int32_t c = lexer->lookahead;
  return c > 0 && c < 128 ? dfa->ascii_classes[c] : rare_class(dfa, lexer);
}

static inline bool takes(const LexEdge *edge, unsigned class_id) {
  return edge->first_class <= class_id && class_id <= edge->last_class;
}

static inline const LexEdge *find_edge(const LexEdge *edge, size_t count, unsigned class_id) {
  while (count > 4) {
    size_t half = count / 2;
    edge = edge[half].first_class <= class_id ? edge + half : edge;
    count -= half;
  }
  for (const LexEdge *end = edge + count; edge < end; edge++) {
    if (class_id <= edge->last_class) return edge->first_class <= class_id ? edge : NULL;
  }
  return NULL;
}

// Calls into the runtime are most of the cost, so a token's end is marked only where the next
// character does not end another.
static bool run_dfa(const Dfa *dfa, TSLexer *lexer, TSStateId start) {
  if (start >= dfa->state_count) return false;
  bool found = false;
  unsigned class_id = next_class(dfa, lexer);
  for (const LexState *state = dfa->states + start, *target;; state = target) {
    const LexEdge *edge = find_edge(dfa->edges + state->first_edge, state->edge_count, class_id);
    target = edge ? dfa->states + edge->target : NULL;
    if (state->token != NO_TOKEN && (!target || target->token == NO_TOKEN)) {
      lexer->result_symbol = state->token;
      lexer->mark_end(lexer);
      found = true;
    }
    if (!target) return found;
    if (class_id == 0) continue;
    do {
      lexer->advance(lexer, edge->skip);
      class_id = next_class(dfa, lexer);
    } while (target == state && takes(edge, class_id));
  }
}
