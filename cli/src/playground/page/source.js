// The source's pane. Editing is left to a textarea whose own text is transparent. The lines in view
// are drawn behind it, with their colours and marks.

import { countLeading } from './gaps.js';
import { ROW_HEIGHT, element } from './list.js';

/** A line with more has only those in view. Each is rounded, so many would drift from the textarea's text. */
const MAX_SPANS_PER_LINE = 400;
/** How far from the field's edge a selection must be to count as in view, in pixels. */
const MARGIN = 12;
const [FAULTY, POINT] = [1, 2];

export class SourcePane {
  #field;
  #area;
  #backdrop;
  #gutter;
  /** In what is shown. */
  #lineStarts = [0];
  #highlightNames = [];
  /** For each unit of the text and one past its end: a highlight and a colour, from 1, and marks. */
  #layers = [0, 1, 2].map(() => new Uint8Array(1));
  #marked = [0, 0];
  #frame = null;

  /** `legend` explains the marks of gaps. */
  constructor(field, backdrop, gutter, legend) {
    const area = (this.#area = field.area);
    this.#field = field;
    this.#backdrop = backdrop;
    this.#gutter = gutter;
    field.addEventListener('edit', ({ detail }) => this.#moveLayers(detail));
    field.addEventListener('show', () => {
      const { shown, gaps } = field;
      legend.hidden = gaps.count === 0;
      this.#lineStarts = [0];
      for (let at = shown.indexOf('\n'); at >= 0; at = shown.indexOf('\n', at + 1)) this.#lineStarts.push(at + 1);
      this.#frame ??= requestAnimationFrame(() => this.#draw());
    });
    area.addEventListener('scroll', () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(area);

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

  /** Shows what the server found in the text as it is now. */
  decorate({ highlightNames = [], highlights = [], problems = [] }, captures) {
    const [highlight, colour, marks] = this.#layers;
    this.#layers.forEach(layer => layer.fill(0));
    this.#highlightNames = highlightNames;
    for (let row = 0; row < highlights.length; row += 3) {
      for (let at = highlights[row]; at < highlights[row + 1]; at++) highlight[at] = highlights[row + 2] + 1;
    }
    captures.paint(colour);
    for (const { start, end } of problems) {
      marks.fill(FAULTY, start, end);
      if (start === end || this.#field.text[start] === '\n') marks[start] = POINT;
    }
    this.#draw();
  }

  /** Shades a range. */
  mark(start, end) {
    if (start === this.#marked[0] && end === this.#marked[1]) return;
    this.#marked = [start, end];
    this.#draw();
  }

  /** Selects a range, and brings its first line into view. */
  select(start, end) {
    const area = this.#area;
    this.#field.select(start, end);
    this.#marked = [start, end];
    const [from, to] = [area.selectionStart, area.selectionEnd];
    const row = countLeading(this.#lineStarts, lineStart => lineStart <= from) - 1;
    const top = row * ROW_HEIGHT - area.scrollTop;
    if (top < 0 || top > area.clientHeight - ROW_HEIGHT - MARGIN) area.scrollTop += top - (area.clientHeight - ROW_HEIGHT) / 2;
    this.#draw();

    // Only the browser knows where wide characters and text from right to left end up.
    const whole = this.#boxOf(row, from, Math.min(to, this.#lineEnd(row)));
    const fits = whole.width <= area.clientWidth - 2 * MARGIN;
    const box = fits ? whole : this.#boxOf(row, from, from + 1);
    const left = box.left - area.getBoundingClientRect().left;
    if (left < 0 || left + box.width > area.clientWidth - (fits ? 1 : 5) * MARGIN) {
      area.scrollLeft += left - (area.clientWidth - box.width) / (fits ? 2 : 4);
      this.#draw();
    }
    area.parentElement.scrollIntoView({ block: 'nearest' });
  }

  /** Where a range of what is shown lies in the window. It must be on a row that is drawn. */
  #boxOf(row, from, to) {
    const line = this.#backdrop.querySelector(`[data-row="${row}"]`);
    const pointAt = offset => {
      const texts = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
      while (texts.nextNode().length < offset) offset -= texts.currentNode.length;
      return [texts.currentNode, offset];
    };
    const range = new Range();
    range.setStart(...pointAt(from - this.#lineStarts[row]));
    range.setEnd(...pointAt(Math.max(to, from + 1) - this.#lineStarts[row]));
    return range.getBoundingClientRect();
  }

  /** Until the server answers, the colours move with the text around an edit. */
  #moveLayers({ prefix, suffix }) {
    this.#layers = this.#layers.map(layer => {
      const moved = new Uint8Array(this.#field.text.length + 1);
      moved.set(layer.subarray(0, prefix));
      moved.set(layer.subarray(-1 - suffix), moved.length - 1 - suffix);
      return moved;
    });
    this.#marked = [0, 0];
  }

  #lineEnd(row) {
    return (this.#lineStarts[row + 1] ?? this.#field.shown.length + 1) - 1;
  }

  #draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = null;
    const { scrollTop, scrollLeft, clientWidth, clientHeight } = this.#area;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - 1);
    const end = Math.min(this.#lineStarts.length, Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + 1);
    const [numbers, lines] = [[], []];
    for (let row = first; row < end; row++) {
      numbers.push(row + 1);
      lines.push(this.#makeLine(row, scrollLeft, clientWidth));
    }
    const top = first * ROW_HEIGHT - scrollTop;
    this.#gutter.textContent = numbers.join('\n');
    this.#gutter.style.width = `${Math.max(2, String(this.#lineStarts.length).length)}ch`;
    this.#gutter.style.translate = `0 ${top}px`;
    this.#backdrop.replaceChildren(...lines);
    this.#backdrop.style.translate = `${-scrollLeft}px ${top}px`;
  }

  #makeLine(row, left, width) {
    const { shown, gaps } = this.#field;
    const [start, end] = [this.#lineStarts[row], this.#lineEnd(row)];
    let spans = this.#spans(start, end, MAX_SPANS_PER_LINE);
    if (!spans) {
      const [from, to] = [left - width / 2, left + 1.5 * width].map(x => this.#offsetAt(x, start, end));
      spans = [shown.slice(start, from), ...this.#spans(from, to, Infinity), shown.slice(to, end)];
    }
    const isFaultyAtEnd = this.#layers[2][gaps.toText(end)] === POINT;
    const line = element('div', '', ...spans, isFaultyAtEnd ? element('span', 'point faulty', ' ') : ' ');
    line.dataset.row = row;
    return line;
  }

  /** Roughly what lies `x` pixels into a line. */
  #offsetAt(x, start, end) {
    let [at, reached] = [start, 0];
    for (const [piece] of this.#field.shown.slice(start, end).matchAll(/[^]{1,16}\p{Mark}*/gu)) {
      if (reached >= x) break;
      reached = this.#field.advance(reached, piece);
      at += piece.length;
    }
    return at;
  }

  /** The elements for a range of what is shown, or null if it needs more than `limit`. */
  #spans(from, to, limit) {
    const { shown, gaps } = this.#field;
    const gapMarks = gaps.marksIn(from, to);
    const classesAt = at => this.#classesAt(gaps.toText(at)) + (gapMarks.includes(at) ? ' gap' : '');
    const runs = [];
    for (let at = from; at < to; ) {
      const [start, classes] = [at, classesAt(at)];
      // A pair of surrogates is never split.
      do at += shown.codePointAt(at) > 0xffff ? 2 : 1;
      while (at < to && classesAt(at) === classes);
      if (runs.push([classes, shown.slice(start, at)]) > limit) return null;
    }
    return runs.map(([classes, text]) => element('span', classes, text));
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
