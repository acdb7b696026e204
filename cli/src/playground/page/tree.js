// The tree's pane: a row for each node that is shown, with folding and a selection.

import { List, element, isolated } from './list.js';
import { Nodes } from './nodes.js';
import { chip } from './results.js';

// Deep rows are moved left together, so that they stay in sight.
const MAX_MARGIN = 8;
const MAX_PATH_LENGTH = 16;

export class TreePane {
  #view;
  #path;
  #list;
  #onSelect;
  #nodes = new Nodes();
  #captures;
  #showsAnonymous = false;
  /** The node of each row. */
  #rows = [];
  #folded = new Set();
  #selected = -1;

  /** `onSelect(node)` hears what the user selects here. */
  constructor(view, path, onSelect) {
    this.#view = view;
    this.#path = path;
    this.#onSelect = onSelect;
    this.#list = new List(view, (first, end) => this.#makeRows(first, end), (row, event) => {
      const node = this.#rows[row];
      if (event.target.matches('.fold') && this.#hasRowsBelow(node)) this.#fold(node, !this.#folded.has(node));
      this.#choose(node);
    });
    view.addEventListener('keydown', event => this.#press(event));
  }

  show(nodes, captures) {
    // A fold stays if its node is where it was, as those before an edit are.
    const old = this.#nodes;
    const stays = node => node < nodes.count && old.kind(node) === nodes.kind(node) && old.start(node) === nodes.start(node);
    this.#folded = new Set([...this.#folded].filter(stays));
    if (this.#selected >= 0 && !stays(this.#selected)) this.#selected = -1;
    this.#nodes = nodes;
    this.#captures = captures;
    this.#layOut();
    this.#showPath();
  }

  set showsAnonymous(shows) {
    this.#showsAnonymous = shows;
    this.#layOut();
  }

  /** Selects the node of a range of the text, and gives it. A caret may be at either end of one. */
  selectRange(start, end) {
    const nodes = this.#nodes;
    if (nodes.count === 0) return -1;
    const selected = this.#selected;
    if (selected >= 0 && this.#isShown(selected) && nodes.start(selected) === start && nodes.end(selected) === end) {
      return this.select(selected);
    }
    const spanning = (from, to) => nodes.spanning(from, to, node => this.#isShown(node));
    if (start < end) return this.select(spanning(start, end));
    const [before, after] = [spanning(start - 1, start), spanning(start, start + 1)];
    return this.select(after < before && before < nodes.after[after] ? before : after);
  }

  /** Selects a node, or the nearest that is shown above it, and gives that. */
  select(node) {
    const { parents } = this.#nodes;
    while (node > 0 && !this.#isShown(node)) node = parents[node];
    const foldCount = this.#folded.size;
    for (let above = parents[node]; above >= 0 && this.#folded.size > 0; above = parents[above]) this.#folded.delete(above);
    if (this.#folded.size < foldCount) this.#layOut();
    this.#selected = node;
    this.#list.reveal(this.#rows.indexOf(node));
    this.#showPath();
    return node;
  }

  #choose(node) {
    if (node >= 0) this.#onSelect(this.select(node));
  }

  #press(event) {
    const node = this.#selected;
    const row = this.#rows.indexOf(node);
    const next = this.#list.rowAfterKey(event, row);
    const isOpen = node >= 0 && this.#hasRowsBelow(node) && !this.#folded.has(node);
    const action = next !== null ? () => this.#choose(this.#rows[next]) : {
      ArrowLeft: () => (isOpen ? this.#fold(node, true) : this.#choose(this.#nodes.parents[node])),
      ArrowRight: () => (isOpen ? this.#choose(this.#rows[row + 1]) : this.#fold(node, false)),
    }[event.key];
    if (action && !event.altKey && !event.metaKey) {
      event.preventDefault();
      action();
    }
  }

  #fold(node, isFolded) {
    if (isFolded) this.#folded.add(node);
    else this.#folded.delete(node);
    this.#layOut();
  }

  #isShown(node) {
    return this.#showsAnonymous || this.#nodes.isNamed(node) || this.#nodes.isFaulty(node);
  }

  #hasRowsBelow(node) {
    for (let below = node + 1; below < this.#nodes.after[node]; below++) {
      if (this.#isShown(below)) return true;
    }
    return false;
  }

  #layOut() {
    const nodes = this.#nodes;
    this.#rows = [];
    for (let node = 0; node < nodes.count; ) {
      const isShown = this.#isShown(node);
      if (isShown) this.#rows.push(node);
      node = isShown && this.#folded.has(node) ? nodes.after[node] : node + 1;
    }
    this.#list.setLength(this.#rows.length);
  }

  #makeRows(first, end) {
    const shown = this.#rows.slice(first, end);
    const least = Math.min(...shown.map(node => this.#nodes.depth(node)));
    this.#view.setAttribute('aria-activedescendant', `node-${this.#selected}`);
    return shown.map(node => this.#makeRow(node, Math.max(0, least - MAX_MARGIN)));
  }

  #makeRow(node, levelsLeftOut) {
    const nodes = this.#nodes;
    const row = element('div', 'row', element('span', 'fold'));
    row.id = `node-${node}`;
    row.role = 'treeitem';
    row.ariaLevel = nodes.depth(node) + 1;
    row.ariaSelected = node === this.#selected;
    row.style.paddingLeft = `min(${1 + 2 * (nodes.depth(node) - levelsLeftOut)}ch, 65%)`;
    if (nodes.field(node)) row.append(element('span', 'field', `${nodes.field(node)}:`));
    const sort = nodes.isFaulty(node) ? 'error' : nodes.isNamed(node) ? 'named' : 'anonymous';
    row.append(element('span', `kind ${sort}`, nodes.label(node)));
    if (this.#hasRowsBelow(node)) row.ariaExpanded = !this.#folded.has(node);
    else if (nodes.isNamed(node)) row.append(element('span', 'text', nodes.snippet(node)));
    row.append(...this.#captures.namesOf(node).map(name => chip(this.#captures, name)));
    row.append(element('span', 'range', nodes.range(node)));
    return row;
  }

  #showPath() {
    const path = this.#path;
    const labels = [];
    path.textContent = '';
    // From the node upwards, as far as there is room.
    for (let node = this.#selected; node >= 0; node = this.#nodes.parents[node]) {
      const shorter = path.textContent;
      labels.unshift(isolated(this.#nodes.label(node)));
      path.textContent = (node > 0 ? ['…', ...labels] : labels).join(' › ');
      if (labels.length > MAX_PATH_LENGTH || (shorter && path.scrollWidth > path.clientWidth)) {
        path.textContent = shorter;
        break;
      }
    }
  }
}
