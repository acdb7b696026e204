// The source's pane. Editing is left to a textarea whose own text is transparent. The lines in view
// are drawn behind it, with their colours and marks.

import { ROW_HEIGHT, element } from './list.js';

// With a longer line, laying it out twice is too slow, and the textarea shows its own text.
const MAX_LINE_LENGTH = 20_000;
const MAX_SPANS_PER_LINE = 400;
const [FAULTY, POINT] = [1, 2];

export class SourcePane {
  #area;
  #backdrop;
  #gutter;
  #text = '';
  #lineStarts = [0];
  #isPlain = false;
  #highlightNames = [];
  /** For each unit of the text and one past its end: a highlight and a colour, from 1, and marks. */
  #layers = [0, 1, 2].map(() => new Uint8Array(1));
  #marked = [0, 0];
  #lastSelection = '';

  /** `onEdit()` and `onSelect(start, end)` hear what the user does here. */
  constructor(area, backdrop, gutter, onEdit, onSelect) {
    this.#area = area;
    this.#backdrop = backdrop;
    this.#gutter = gutter;
    area.addEventListener('input', () => {
      this.#takeText();
      onEdit();
    });
    area.addEventListener('scroll', () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(area);
    const reportSelection = () => {
      if (document.activeElement !== area || String(this.selection) === this.#lastSelection) return;
      this.#lastSelection = String(this.selection);
      onSelect(...this.selection);
    };
    document.addEventListener('selectionchange', reportSelection);
    area.addEventListener('select', reportSelection);

    let lastKey;
    area.addEventListener('keydown', event => {
      // Escape and then Tab leaves the field.
      if (event.key === 'Tab' && !event.shiftKey && lastKey !== 'Escape') {
        event.preventDefault();
        document.execCommand('insertText', false, '\t');
      }
      lastKey = event.key;
    });
  }

  get text() {
    return this.#text;
  }

  set text(text) {
    this.#area.value = text;
    this.#area.setSelectionRange(0, 0);
    this.#area.scrollTo(0, 0);
    this.#takeText();
  }

  get selection() {
    return [this.#area.selectionStart, this.#area.selectionEnd];
  }

  /** Shows what the server found in the text as it is now. */
  decorate({ highlightNames = [], highlights = [], problems = [] }, captures) {
    const [highlight, colour, marks] = this.#layers;
    this.#layers.forEach(layer => layer.fill(0));
    this.#highlightNames = highlightNames;
    for (const [start, end, name] of highlights) highlight.fill(name + 1, start, end);
    captures.paint(colour);
    for (const { start, end } of problems) {
      marks.fill(FAULTY, start, end);
      if (start === end || this.#text[start] === '\n') marks[start] = POINT;
    }
    this.#draw();
  }

  /** Shades a range. */
  mark(start, end) {
    this.#marked = [start, end];
    this.#draw();
  }

  /** Selects a range, and brings its start into view. */
  select(start, end) {
    const area = this.#area;
    area.setSelectionRange(start, end);
    this.#lastSelection = String(this.selection);
    const row = this.#lineStarts.findLastIndex(lineStart => lineStart <= start);
    const pen = document.createElement('canvas').getContext('2d');
    const { fontSize, fontFamily } = getComputedStyle(area);
    pen.font = `${fontSize} ${fontFamily}`;
    const columns = this.#text.slice(this.#lineStarts[row], start).replaceAll('\t', '    ').length;
    const toShow = (at, from, size) => (at < from || at > from + size - 2 * ROW_HEIGHT ? at - size / 2 : from);
    area.scrollTo(
      toShow(columns * pen.measureText('0').width, area.scrollLeft, area.clientWidth),
      toShow(row * ROW_HEIGHT, area.scrollTop, area.clientHeight),
    );
    this.mark(start, end);
  }

  /** Without the backdrop, a selection shows only while the field has the focus. */
  focusIfPlain() {
    if (this.#isPlain) this.#area.focus({ preventScroll: true });
  }

  /** Until the server answers, the colours move with the text around an edit. */
  #takeText() {
    const [old, text] = [this.#text, this.#area.value];
    const shared = Math.min(old.length, text.length);
    let [prefix, suffix] = [0, 0];
    while (prefix < shared && old[prefix] === text[prefix]) prefix++;
    while (prefix + suffix < shared && old.at(-1 - suffix) === text.at(-1 - suffix)) suffix++;
    this.#layers = this.#layers.map(layer => {
      const moved = new Uint8Array(text.length + 1);
      moved.set(layer.subarray(0, prefix));
      moved.set(layer.subarray(old.length - suffix), text.length - suffix);
      return moved;
    });
    this.#text = text;
    this.#lineStarts = [0];
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) this.#lineStarts.push(at + 1);
    this.#isPlain = this.#lineStarts.some((start, row) => this.#lineEnd(row) - start > MAX_LINE_LENGTH);
    this.#area.classList.toggle('plain', this.#isPlain);
    this.mark(0, 0);
  }

  #lineEnd(row) {
    return (this.#lineStarts[row + 1] ?? this.#text.length + 1) - 1;
  }

  #draw() {
    const { scrollTop, scrollLeft, clientHeight } = this.#area;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - 1);
    const end = Math.min(this.#lineStarts.length, Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT));
    const [numbers, lines] = [[], document.createDocumentFragment()];
    for (let row = first; row < end; row++) {
      numbers.push(row + 1);
      if (!this.#isPlain) lines.append(...this.#spans(row), '\n');
    }
    const top = first * ROW_HEIGHT - scrollTop;
    this.#gutter.textContent = numbers.join('\n');
    this.#gutter.style.width = `${Math.max(2, String(this.#lineStarts.length).length)}ch`;
    this.#gutter.style.translate = `0 ${top}px`;
    this.#backdrop.replaceChildren(lines);
    this.#backdrop.style.translate = `${-scrollLeft}px ${top}px`;
  }

  #spans(row) {
    const end = this.#lineEnd(row);
    const spans = [];
    let at = this.#lineStarts[row];
    while (at < end && spans.length < MAX_SPANS_PER_LINE) {
      const [start, classes] = [at, this.#classesAt(at)];
      // A pair of surrogates is never split.
      do at += this.#text.codePointAt(at) > 0xffff ? 2 : 1;
      while (at < end && this.#classesAt(at) === classes);
      spans.push(element('span', classes, this.#text.slice(start, at)));
    }
    spans.push(this.#text.slice(at, end));
    if (this.#layers[2][end] === POINT) spans.push(element('span', 'point faulty', ' '));
    return spans;
  }

  #classesAt(at) {
    const [highlight, colour, marks] = this.#layers;
    let classes = highlight[at] ? this.#highlightNames[highlight[at] - 1] : '';
    if (colour[at]) classes += ` capture-${colour[at] - 1}`;
    if (marks[at]) classes += marks[at] === POINT ? ' point' : ' faulty';
    if (this.#marked[0] <= at && at < this.#marked[1]) classes += ' selected';
    return classes;
  }
}
