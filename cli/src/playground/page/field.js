// A textarea and the text that it stands for, which differ by the gaps in long lines. Offsets are
// in the text, unless they are said to be in what is shown.

import { Gaps } from './gaps.js';
import { History } from './history.js';

/** A textarea holds no other line break. */
export const withLineFeeds = text => text.replace(/\r\n?/g, '\n');

/**
 * Sends `edit` when the text has changed, with the lengths of the `prefix` and `suffix` that have not;
 * `show` when what is shown has; and `select` when the user has moved the selection.
 */
export class Field extends EventTarget {
  text = '';
  /** The textarea's value. */
  shown = '';
  gaps = new Gaps();
  area;
  #hasGaps;
  #history = new History();
  #pen = document.createElement('canvas').getContext('2d');
  #lastSelection = '';
  /** While the user drags or composes, the textarea must be left alone. */
  #isHeld = false;
  /** Where the typing or paste that is under way starts, in what is shown, or null. */
  #insertStart = null;

  constructor(area, { hasGaps = false } = {}) {
    super();
    this.area = area;
    this.#hasGaps = hasGaps;
    const { fontSize, fontFamily } = getComputedStyle(area);
    this.#pen.font = `${fontSize} ${fontFamily}`;
    area.value = '';
    area.readOnly = false;
    area.addEventListener('input', event => this.#takeInput(event));
    area.addEventListener('keydown', event => this.#press(event));
    area.addEventListener('beforeinput', event => {
      this.#insertStart = ['insertText', 'insertLineBreak', 'insertFromPaste'].includes(event.inputType) ? area.selectionStart : null;
      if (!event.inputType.startsWith('history')) return;
      event.preventDefault();
      this.#replay(event.inputType === 'historyUndo' ? this.#history.undo() : this.#history.redo());
    });
    for (const type of ['copy', 'cut', 'dragstart']) area.addEventListener(type, event => this.#export(event));
    for (const type of ['mousedown', 'compositionstart']) area.addEventListener(type, () => (this.#isHeld = true));
    for (const type of ['mouseup', 'dragend', 'compositionend']) addEventListener(type, () => this.#release());
    area.addEventListener('select', () => this.#followSelection());
    document.addEventListener('selectionchange', () => this.#followSelection());
  }

  get selection() {
    return [this.area.selectionStart, this.area.selectionEnd].map(at => this.gaps.toText(at));
  }

  select(start, end) {
    if (this.gaps.isNear(start) || this.gaps.isNear(end)) this.#show([start, end]);
    else this.#setSelection([start, end]);
  }

  /** Replaces the text in one step of the history. `onReverse()` hears of its undo, and of its redo. */
  load(text, onReverse) {
    const edit = { start: 0, removed: this.text, inserted: text };
    if (this.text !== '' || !this.#history.isEmpty) this.#history.add(edit, { onReverse });
    this.#apply([edit], [0, 0]);
    this.area.scrollTo(0, 0);
  }

  /** Where a piece of a line ends, in pixels, if it starts at `x`. */
  advance(x, piece) {
    const tabWidth = this.#pen.measureText('    ').width;
    const nextStop = from => (Math.floor(from / tabWidth + 0.01) + 1) * tabWidth;
    const add = (from, part, index) => (index > 0 ? nextStop(from) : from) + this.#pen.measureText(part).width;
    return piece.split('\t').reduce(add, x);
  }

  #send(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  #takeInput({ inputType }) {
    const [old, now, insertStart] = [this.shown, this.area.value, this.#insertStart];
    this.#insertStart = null;
    if (now === old) return;
    // The user's own text may have a gap's mark in it, so the selection bounds the edit where it can.
    const endsAtCaret = insertStart !== null || /^delete(?!ByDrag)/.test(inputType);
    const maxSuffix = Math.min(old.length, now.length - (endsAtCaret ? this.area.selectionEnd : 0));
    let [prefix, suffix] = [0, 0];
    while (suffix < maxSuffix && old.charCodeAt(old.length - 1 - suffix) === now.charCodeAt(now.length - 1 - suffix)) suffix++;
    const maxPrefix = Math.min(old.length - suffix, now.length - suffix, insertStart ?? Infinity);
    while (prefix < maxPrefix && old.charCodeAt(prefix) === now.charCodeAt(prefix)) prefix++;
    const [start, end] = [prefix, old.length - suffix].map(at => this.gaps.toText(at));
    const edit = { start, removed: this.text.slice(start, end), inserted: now.slice(prefix, now.length - suffix) };

    this.#history.add(edit, { inputType });
    const unchanged = this.#change([edit]);
    this.shown = now;
    this.gaps = this.gaps.after(edit);
    const shownSelection = [this.area.selectionStart, this.area.selectionEnd];
    const needsGaps = this.#hasGaps && Gaps.around(now, shownSelection).count > 0;
    if (!this.#isHeld && (needsGaps || this.#isNearGap)) this.#moveGaps();
    else this.#send('show');
    this.#send('edit', unchanged);
  }

  #change(edits) {
    const unchanged = { prefix: Infinity, suffix: Infinity };
    for (const { start, removed, inserted } of edits) {
      const rest = this.text.slice(start + removed.length);
      this.text = this.text.slice(0, start) + inserted + rest;
      unchanged.prefix = Math.min(unchanged.prefix, start);
      unchanged.suffix = Math.min(unchanged.suffix, rest.length);
    }
    return unchanged;
  }

  /** Makes edits that the textarea has not seen. */
  #apply(edits, selection) {
    const unchanged = this.#change(edits);
    this.#show(selection);
    this.#send('edit', unchanged);
  }

  #replay(step) {
    if (!step) return;
    step.onReverse?.();
    const { start, inserted } = step.edits.at(-1);
    const caret = step.onReverse ? 0 : start + inserted.length;
    this.#apply(step.edits, [caret, caret]);
    // A browser brings the caret into view when a field gets the focus.
    this.area.blur();
    this.area.focus();
  }

  #press(event) {
    this.#insertStart = null;
    if (event.isComposing) return;
    // A context menu takes the `mouseup`.
    this.#release();
    if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
    // With another alphabet, shortcuts go by the key's place.
    const letter = /^[ -~]/.test(event.key) ? event.key.toLowerCase() : event.code.replace('Key', '').toLowerCase();
    if (letter !== 'z' && !(letter === 'y' && event.ctrlKey)) return;
    event.preventDefault();
    this.#replay(letter === 'z' && !event.shiftKey ? this.#history.undo() : this.#history.redo());
  }

  /** A gap's text leaves the field, and never its mark. */
  #export(event) {
    if (this.gaps.marksIn(this.area.selectionStart, this.area.selectionEnd).length === 0) return;
    event.preventDefault();
    const [start, end] = this.selection;
    const edit = { start, removed: this.text.slice(start, end), inserted: '' };
    event.clipboardData?.setData('text/plain', edit.removed);
    if (event.type === 'cut') {
      this.#history.add(edit);
      this.#apply([edit], [start, start]);
    }
  }

  get #isNearGap() {
    return this.gaps.count > 0 && this.selection.some(at => this.gaps.isNear(at));
  }

  #release() {
    this.#isHeld = false;
    this.#followSelection();
  }

  #followSelection() {
    if (document.activeElement !== this.area) return;
    const isNew = String(this.selection) !== this.#lastSelection;
    this.#lastSelection = String(this.selection);
    if (!this.#isHeld && this.#isNearGap) this.#moveGaps();
    if (isNew) this.#send('select');
  }

  /** Makes the gaps suit the selection, and keeps the caret where it is on the screen. */
  #moveGaps() {
    const { area } = this;
    const caretX = () => {
      const before = this.shown.slice(0, area.selectionDirection === 'backward' ? area.selectionStart : area.selectionEnd);
      return this.advance(0, before.slice(before.lastIndexOf('\n') + 1));
    };
    const x = Math.max(0, Math.min(caretX() - area.scrollLeft, area.clientWidth * 0.9));
    this.#show(this.selection, area.selectionDirection);
    area.scrollLeft = caretX() - x;
  }

  #show(selection, direction) {
    const { scrollLeft, scrollTop } = this.area;
    if (this.#hasGaps) this.gaps = Gaps.around(this.text, selection);
    this.area.value = this.shown = this.gaps.shorten(this.text);
    this.#setSelection(selection, direction);
    this.area.scrollTo(scrollLeft, scrollTop);
    this.#send('show');
  }

  #setSelection(selection, direction) {
    this.area.setSelectionRange(...selection.map(at => this.gaps.toShown(at)), direction);
    this.#lastSelection = String(selection);
  }
}
