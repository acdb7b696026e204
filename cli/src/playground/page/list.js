// A list of any length, of which only the rows in view are in the document.

export const ROW_HEIGHT = 20;
// Browsers limit an element's height. In a longer list, a pixel of scrolling passes several.
const MAX_HEIGHT = 8_000_000;

/** Strings among the children become text. No script here ever writes HTML. */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Keeps a text that may run from right to left from drawing its neighbours into that order. */
export const isolated = text => (/^[ -~]*$/.test(text) ? text : `\u2066${text}\u2069`);

export class List {
  #view;
  #extent = element('div', '');
  #window = element('div', 'window');
  #rows = element('div', '');
  #length = 0;
  #makeRows;

  /** `makeRows(first, end)` gives the elements of those rows; `onClick(row, event)` hears of one. */
  constructor(view, makeRows, onClick) {
    this.#view = view;
    this.#makeRows = makeRows;
    this.#window.append(this.#rows);
    this.#extent.append(this.#window);
    view.append(this.#extent);
    view.addEventListener('scroll', () => this.draw());
    new ResizeObserver(() => this.draw()).observe(view);
    // Not `click`, which is lost if the row is drawn again while the button is down.
    view.addEventListener('mousedown', event => {
      const row = event.target.closest('.row');
      if (!row || event.button !== 0) return;
      onClick(Number(row.dataset.row), event);
      // The row is gone by now, so the browser would give the focus to nothing.
      event.preventDefault();
      view.focus({ preventScroll: true });
    });
  }

  /** The row that a key moves to from `row`, which may be -1. Other keys, and an empty list, give null. */
  rowAfterKey({ key, altKey, metaKey }, row) {
    const page = Math.max(1, Math.floor(this.#view.clientHeight / ROW_HEIGHT));
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity }[key];
    if (!step || altKey || metaKey || this.#length === 0) return null;
    return Math.max(0, Math.min(this.#length - 1, row + step));
  }

  setLength(length) {
    this.#length = length;
    this.#extent.style.height = `${Math.min(length * ROW_HEIGHT, MAX_HEIGHT)}px`;
    this.draw();
  }

  /** Brings a row into view: to the middle, unless it is just outside. */
  reveal(row) {
    const height = this.#view.clientHeight;
    const above = row * ROW_HEIGHT - this.#top;
    const below = height - ROW_HEIGHT - above;
    if (above < 0 || below < 0) {
      const isNear = Math.min(above, below) >= -ROW_HEIGHT;
      const margin = isNear ? (above < 0 ? 0 : height - ROW_HEIGHT) : height / 2;
      this.#view.scrollTop = (row * ROW_HEIGHT - margin) / this.#scale;
    }
    this.draw();
  }

  draw() {
    const height = this.#view.clientHeight;
    this.#window.style.height = `${Math.min(height, this.#length * ROW_HEIGHT)}px`;
    const top = this.#top;
    const first = Math.floor(top / ROW_HEIGHT);
    const rows = this.#makeRows(first, Math.min(this.#length, Math.ceil((top + height) / ROW_HEIGHT)));
    rows.forEach((row, offset) => (row.dataset.row = first + offset));
    this.#rows.style.marginTop = `${first * ROW_HEIGHT - top}px`;
    this.#rows.replaceChildren(...rows);
  }

  get #scale() {
    const full = this.#length * ROW_HEIGHT;
    const height = this.#view.clientHeight;
    return full > MAX_HEIGHT ? (full - height) / (MAX_HEIGHT - height) : 1;
  }

  get #top() {
    return Math.max(0, this.#view.scrollTop) * this.#scale;
  }
}
