// A browser lays out a whole line again for each key, which takes seconds if the line is long
// enough. So a field leaves out the stretches of a line that are far from its ends and from the
// selection. Each is a gap, and shows as one mark.

export const MARK = '⋯';
/** This much is shown on each side of a line's ends and the selection's. */
const REACH = 1000;
const MIN_LENGTH = 3000;

const isInsidePair = (text, at) => text.codePointAt(at - 1) > 0xffff;

/** The number of items at the start of a list that pass a test, which no later one may pass. */
export function countLeading(list, passes) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(list[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class Gaps {
  /** In order. Each has its `start` and `end` in the text, and the offset of its `mark` in what is shown. */
  #list = [];

  constructor(ranges = []) {
    let hidden = 0;
    for (const { start, end } of ranges) {
      this.#list.push({ start, end, mark: start - hidden });
      hidden += end - start - 1;
    }
  }

  static around(text, selection) {
    const ranges = [];
    for (let from = 0; from < text.length; ) {
      const lineBreak = text.indexOf('\n', from);
      let to = lineBreak < 0 ? text.length : lineBreak;
      for (const at of selection) if (from <= at && at < to) to = at;
      if (to - from >= 2 * REACH + MIN_LENGTH) {
        const [start, end] = [from + REACH, to - REACH].map(at => (isInsidePair(text, at) ? at + 1 : at));
        ranges.push({ start, end });
      }
      from = to + 1;
    }
    return new Gaps(ranges);
  }

  get count() {
    return this.#list.length;
  }

  /** What is shown of the text. */
  shorten(text) {
    const starts = [0, ...this.#list.map(gap => gap.end)];
    return starts.map((start, index) => text.slice(start, this.#list[index]?.start)).join(MARK);
  }

  /** From an offset in what is shown to one in the text. */
  toText(at) {
    const gap = this.#list[countLeading(this.#list, ({ mark }) => mark < at) - 1];
    return gap ? gap.end + (at - gap.mark - 1) : at;
  }

  /** The reverse. An offset within a gap gives that of its mark. */
  toShown(at) {
    const gap = this.#list[countLeading(this.#list, ({ start }) => start < at) - 1];
    return gap ? gap.mark + Math.max(0, at - gap.end + 1) : at;
  }

  /** The offsets of the marks in a range of what is shown. */
  marksIn(start, end) {
    const [first, last] = [start, end].map(at => countLeading(this.#list, ({ mark }) => mark < at));
    return this.#list.slice(first, last).map(gap => gap.mark);
  }

  /** Whether a caret at this offset of the text would soon run into a gap. */
  isNear(at) {
    return this.#list.some(({ start, end }) => start - REACH / 4 < at && at < end + REACH / 4);
  }

  /** An edit takes in a gap wholly, or not at all. */
  after({ start, removed, inserted }) {
    const shift = inserted.length - removed.length;
    const later = this.#list.filter(gap => gap.start >= start + removed.length);
    const moved = later.map(gap => ({ start: gap.start + shift, end: gap.end + shift }));
    return new Gaps([...this.#list.filter(gap => gap.end <= start), ...moved]);
  }
}
