// The diagnostics and the query's captures.

import { List, element, isolated } from './list.js';

const COLOURS = 6;

export const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

export const chip = (captures, name) => element('span', `chip capture-${name % COLOURS}`, `@${captures.names[name]}`);

/** What a query captured. A capture is a node and the number of a name. */
export class Captures {
  #byNode = new Map();

  constructor(nodes, query) {
    this.nodes = nodes;
    this.names = query?.names ?? [];
    this.list = query?.captures ?? [];
    for (const [node, name] of this.list) {
      if (!this.#byNode.has(node)) this.#byNode.set(node, new Set());
      this.#byNode.get(node).add(name);
    }
  }

  namesOf(node) {
    return [...(this.#byNode.get(node) ?? [])];
  }

  /** Gives each unit of the text the colour, from 1, of its innermost capture. Each is written once. */
  paint(colours) {
    const open = [];
    let at = 0;
    const paintTo = limit => {
      while (open.length > 0) {
        const end = this.nodes.end(open.at(-1));
        colours.fill((this.namesOf(open.at(-1))[0] % COLOURS) + 1, at, Math.min(end, limit));
        if (end > limit) break;
        at = Math.max(at, end);
        open.pop();
      }
      at = limit;
    };
    for (const node of Int32Array.from(this.#byNode.keys()).sort()) {
      paintTo(this.nodes.start(node));
      open.push(node);
    }
    paintTo(colours.length);
  }
}

export class QueryPane {
  #view;
  #fault;
  #count;
  #list;
  #captures = new Captures();
  #selected = -1;

  /** `onSelect(node)` hears which capture the user picks. */
  constructor(view, fault, count, onSelect) {
    this.#view = view;
    this.#fault = fault;
    this.#count = count;
    const makeRows = (first, end) => {
      view.setAttribute('aria-activedescendant', `capture-${this.#selected}`);
      return this.#captures.list.slice(first, end).map((capture, offset) => this.#makeRow(capture, first + offset));
    };
    const choose = row => {
      this.#selected = row;
      this.#list.reveal(row);
      onSelect(this.#captures.list[row][0]);
    };
    this.#list = new List(view, makeRows, choose);
    view.addEventListener('keydown', event => {
      const isRepeat = ['Enter', ' '].includes(event.key) && this.#captures.list.length > 0;
      const row = isRepeat ? Math.max(0, this.#selected) : this.#list.rowAfterKey(event, this.#selected);
      if (row === null) return;
      event.preventDefault();
      choose(row);
    });
  }

  show(query, captures) {
    if (String(captures.list[this.#selected]) !== String(this.#captures.list[this.#selected])) this.#selected = -1;
    this.#captures = captures;
    this.#fault.textContent = query?.fault ?? '';
    this.#fault.hidden = !query?.fault;
    this.#view.hidden = Boolean(query?.fault);
    const more = query?.isComplete ? '' : '; a limit stopped the query';
    this.#count.textContent = query?.captures ? counted(captures.list.length, 'capture') + more : '';
    this.#list.setLength(captures.list.length);
  }

  #makeRow([node, name], index) {
    const { nodes } = this.#captures;
    const parts = { kind: nodes.label(node), text: nodes.snippet(node), range: nodes.range(node) };
    const spans = Object.entries(parts).map(([className, text]) => element('span', className, text));
    const row = element('div', 'row', chip(this.#captures, name), ...spans);
    return Object.assign(row, { id: `capture-${index}`, role: 'option', ariaSelected: index === this.#selected });
  }
}

/** `onSelect(start, end)` hears which one the user picks. */
export function showProblems(view, count, { problems, hasMoreProblems }, onSelect) {
  const inOrder = sentence => sentence.replace(/`[^`]*`/g, isolated);
  const makeEntry = ({ start, end, place, message, details }) => {
    const lines = details.map(detail => element('span', 'detail', inOrder(detail)));
    const entry = element('button', 'problem', element('span', 'note', place), element('span', 'message', inOrder(message)), ...lines);
    entry.addEventListener('click', () => onSelect(start, end));
    return entry;
  };
  view.replaceChildren(...(problems ?? []).map(makeEntry));
  if (!problems) count.textContent = '';
  else if (problems.length === 0) count.textContent = 'no syntax errors';
  else count.textContent = (hasMoreProblems ? 'the first ' : '') + counted(problems.length, 'syntax error');
}
