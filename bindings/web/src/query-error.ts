import type { Output } from "./runtime.js";

/** By kind, which is the number that `describe_error` gives. */
const UNKNOWN_NAMES: Record<number, (word: string) => string> = {
  2: (word) => `Bad node name '${word}'`,
  3: (word) => `Bad field name '${word}'`,
  4: (word) => `Bad capture name @${word}`,
};
const STRUCTURE = 5;

/** A query does not compile. */
export class QueryError extends Error {
  /** 1 for its syntax, 2 for a node type, 3 for a field, 4 for a capture, and 5 for a pattern that cannot match. */
  readonly kind: number;
  readonly info: { word: string } | { suffix: string };
  /** Where the fault is in the source. */
  readonly index: number;
  readonly length: number;

  /** @internal */
  constructor(output: Output, source: string) {
    const [kind, index, explanation] = [output.word(), output.word(), output.text()];
    const word = kind in UNKNOWN_NAMES ? explanation.slice(1, -1) : "";
    const suffix = `${index}: '${source.slice(index, index + 100).split("\n")[0]}'...`;
    const fault = `Bad ${kind === STRUCTURE ? "pattern structure" : "syntax"} at offset ${suffix}`;
    super(UNKNOWN_NAMES[kind]?.(word) ?? (explanation ? `${fault}: ${explanation}` : fault));
    this.name = "QueryError";
    this.kind = kind;
    this.info = kind in UNKNOWN_NAMES ? { word } : { suffix };
    this.index = index;
    this.length = word.length;
  }
}
