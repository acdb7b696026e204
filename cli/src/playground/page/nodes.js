// A tree as the server sends it: a flat table in pre-order. A node is its index, and nothing
// recurses. Offsets count UTF-16 units, as strings do here.

const [KIND, FIELD, FLAGS, DEPTH, START, END, POINTS] = [0, 1, 2, 3, 4, 5, 6];
export const COLUMNS = 10;
const [NAMED, ERROR, MISSING] = [1, 2, 4];
const SNIPPET_LENGTH = 40;
/** These could turn the rest of a row round. */
const DIRECTION_CONTROLS = /[\x1c-\x1e\x85\u2029-\u202e\u2066-\u2069]/g;

export class Nodes {
  #table;
  #kinds;
  #fields;
  #text;

  constructor({ nodes = [], kinds, fields } = {}, text = '') {
    this.#table = nodes;
    this.#kinds = kinds;
    this.#fields = fields;
    this.#text = text;
    this.count = nodes.length / COLUMNS;
    /** Each node's parent, or -1. */
    this.parents = new Int32Array(this.count);
    /** The node after each node's last descendant. */
    this.after = new Int32Array(this.count).fill(this.count);
    const open = [];
    for (let node = 0; node < this.count; node++) {
      while (open.length > this.depth(node)) this.after[open.pop()] = node;
      this.parents[node] = open.at(-1) ?? -1;
      open.push(node);
    }
  }

  #get(node, column) {
    return this.#table[node * COLUMNS + column];
  }

  kind(node) { return this.#kinds[this.#get(node, KIND)]; }
  field(node) { return this.#fields[this.#get(node, FIELD)]; }
  depth(node) { return this.#get(node, DEPTH); }
  start(node) { return this.#get(node, START); }
  end(node) { return this.#get(node, END); }
  isNamed(node) { return (this.#get(node, FLAGS) & NAMED) !== 0; }
  isMissing(node) { return (this.#get(node, FLAGS) & MISSING) !== 0; }
  isFaulty(node) { return (this.#get(node, FLAGS) & (ERROR | MISSING)) !== 0; }

  /** The kind as a query spells it. */
  label(node) {
    const kind = this.isNamed(node) ? this.kind(node) : JSON.stringify(this.kind(node));
    return this.isMissing(node) ? `MISSING ${kind}` : kind;
  }

  range(node) {
    const [row, column, endRow, endColumn] = [0, 1, 2, 3].map(n => this.#get(node, POINTS + n));
    return `[${row}, ${column}] - [${endRow}, ${endColumn}]`;
  }

  /** The start of the node's text, on one line. */
  snippet(node) {
    const end = Math.min(this.end(node), this.start(node) + SNIPPET_LENGTH);
    const text = this.#text.slice(this.start(node), end).replaceAll('\n', '↵').replaceAll('\t', '⇥').replace(DIRECTION_CONTROLS, '�');
    return end < this.end(node) ? `${text.toWellFormed()}…` : text;
  }

  /** The deepest node that spans a range and passes `counts`, or else the root. */
  spanning(start, end, counts) {
    let found = 0;
    for (let node = 1; node < this.count && this.start(node) <= start; ) {
      const spans = this.end(node) >= end;
      if (spans && counts(node)) found = node;
      node = spans ? node + 1 : this.after[node];
    }
    return found;
  }
}
