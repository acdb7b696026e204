import { enter } from "./host.js";
import { Language } from "./language.js";
import { Node, nodeAt } from "./node.js";
import { Owner, check } from "./owned.js";
import { type Point, placeWords, unsigned } from "./positions.js";
import {
  type Captured,
  type PredicateStep,
  Predicates,
  type QueryPredicate,
  type QueryProperties,
} from "./predicates.js";
import { QueryError } from "./query-error.js";
import { ROW_END, ROW_START, ROW_WORDS } from "./records.js";
import { Output, inputTexts, inputWords, wasm, words } from "./runtime.js";
import type { Tree } from "./tree.js";

/** An end of 0 is no end. */
export interface QueryOptions {
  /** These keep to the matches that overlap a range. */
  startIndex?: number;
  endIndex?: number;
  startPosition?: Point;
  endPosition?: Point;
  /** These keep to the matches that lie wholly inside one. */
  startContainingIndex?: number;
  endContainingIndex?: number;
  startContainingPosition?: Point;
  endContainingPosition?: Point;
  /** How many matches may be incomplete at once. */
  matchLimit?: number;
  /** How far below the node a match may start. */
  maxStartDepth?: number;
  /** If it returns true, the results so far are given. */
  progressCallback?: (state: QueryState) => unknown;
}

export interface QueryState {
  /** In bytes, as in web-tree-sitter, so twice the index. */
  currentOffset: number;
}

/** Those of a pattern's `#set!`, `#is?` and `#is-not?`. */
interface PatternProperties {
  setProperties?: QueryProperties;
  assertedProperties?: QueryProperties;
  refutedProperties?: QueryProperties;
}

export interface QueryCapture extends PatternProperties {
  patternIndex: number;
  name: string;
  node: Node;
}

export interface QueryMatch extends PatternProperties {
  patternIndex: number;
  captures: QueryCapture[];
}

export const CaptureQuantifier = { Zero: 0, ZeroOrOne: 1, ZeroOrMore: 2, One: 3, OneOrMore: 4 } as const;
export type CaptureQuantifier = (typeof CaptureQuantifier)[keyof typeof CaptureQuantifier];

interface Pattern extends PatternProperties {
  start: number;
  end: number;
  tests: Predicates["tests"];
}

/** A compiled set of patterns for one language. */
export class Query extends Owner {
  readonly captureNames: string[];
  /** By pattern, the predicates that are not built in. */
  readonly predicates: QueryPredicate[][];
  readonly setProperties: QueryProperties[];
  readonly assertedProperties: QueryProperties[];
  readonly refutedProperties: QueryProperties[];
  /** That of the last run. */
  matchLimit?: number;
  private readonly source: string;
  private readonly patterns: Pattern[];
  private quantifiers?: CaptureQuantifier[][];
  private isAscii?: boolean;
  private hasExceededLimit = false;

  constructor(language: Language, source: string) {
    check(language, Language, "Language");
    inputTexts(source);
    const output = new Output(wasm.query_new(language.pointer));
    const pointer = output.word();
    if (!pointer) throw new QueryError(output, source);
    super(pointer, wasm.query_delete);
    this.source = source;
    this.captureNames = output.list(() => output.text());
    this.predicates = [];
    const strings = output.list(() => output.text());
    this.patterns = output.list(() => this.readPattern(output, strings));
    this.setProperties = this.patterns.map((pattern) => pattern.setProperties!);
    this.assertedProperties = this.patterns.map((pattern) => pattern.assertedProperties!);
    this.refutedProperties = this.patterns.map((pattern) => pattern.refutedProperties!);
  }

  /** By pattern and then by capture, how many nodes that can have in a match. */
  get captureQuantifiers(): CaptureQuantifier[][] {
    return (this.quantifiers ??= this.patterns.map((_, pattern) => {
      const output = new Output(wasm.query_quantifiers(this.pointer, pattern));
      return output.list(() => output.word() as CaptureQuantifier);
    }));
  }

  /** The matches in a node, in the order in which they become complete. */
  matches(node: Node, options?: QueryOptions): QueryMatch[] {
    const found = this.run(node, false, options);
    const matches: QueryMatch[] = [];
    while (found.next()) {
      const { patternIndex } = found;
      const { setProperties, assertedProperties, refutedProperties } = this.patterns[patternIndex];
      const captures = new Array<QueryCapture>(found.count);
      for (let at = 0; at < found.count; at++) {
        captures[at] = { patternIndex, name: this.captureNames[found.indexAt(at)], node: found.nodeAt(at) };
      }
      matches.push({ patternIndex, captures, setProperties, assertedProperties, refutedProperties });
    }
    return matches;
  }

  /** The captures of all matches in a node, in the order of the text. */
  captures(node: Node, options?: QueryOptions): QueryCapture[] {
    const found = this.run(node, true, options);
    const captures: QueryCapture[] = [];
    while (found.next()) {
      const { patternIndex, own } = found;
      const { setProperties, assertedProperties, refutedProperties } = this.patterns[patternIndex];
      const name = this.captureNames[found.indexAt(own)];
      captures.push({
        patternIndex,
        name,
        node: found.nodeAt(own),
        setProperties,
        assertedProperties,
        refutedProperties,
      });
    }
    return captures;
  }

  predicatesForPattern(patternIndex: number): QueryPredicate[] {
    return this.predicates[patternIndex];
  }

  /** Leaves a capture out of all matches, for good. */
  disableCapture(captureName: string): void {
    inputTexts(captureName);
    if (!wasm.query_disable_capture(this.pointer)) throw new Error(IN_USE);
  }

  /** Keeps a pattern from matching, for good. */
  disablePattern(patternIndex: number): void {
    this.pattern(patternIndex);
    if (!wasm.query_disable_pattern(this.pointer, patternIndex)) throw new Error(IN_USE);
  }

  /** Whether the last run gave up any match. */
  didExceedMatchLimit(): boolean {
    return this.hasExceededLimit;
  }

  startIndexForPattern(patternIndex: number): number {
    return this.pattern(patternIndex).start;
  }

  endIndexForPattern(patternIndex: number): number {
    return this.pattern(patternIndex).end;
  }

  patternCount(): number {
    return this.patterns.length;
  }

  /** It is -1 if there is no such capture. */
  captureIndexForName(captureName: string): number {
    return this.captureNames.indexOf(captureName);
  }

  /** Whether every match of a pattern starts at one node and lies inside it. */
  isPatternRooted(patternIndex: number): boolean {
    return wasm.query_is_rooted(this.pointer, patternIndex) !== 0;
  }

  /** Whether a match of a pattern can depend on distant nodes. */
  isPatternNonLocal(patternIndex: number): boolean {
    return wasm.query_is_non_local(this.pointer, patternIndex) !== 0;
  }

  /** Whether a match that has come to this index of the source is sure to be completed. */
  isPatternGuaranteedAtStep(index: number): boolean {
    const isAscii = (this.isAscii ??= /^[\0-\x7f]*$/.test(this.source));
    const byte = isAscii ? index : new TextEncoder().encode(this.source.slice(0, index)).length;
    return wasm.query_is_guaranteed(this.pointer, byte) !== 0;
  }

  private pattern(index: number): Pattern {
    const pattern = this.patterns[index];
    if (!pattern) throw new Error(`Pattern index is ${index} but the pattern count is ${this.patterns.length}`);
    return pattern;
  }

  private readPattern(output: Output, strings: string[]): Pattern {
    const [start, end] = [output.word(), output.word()];
    const predicates = new Predicates(this.captureNames);
    const steps: PredicateStep[] = [];
    output.list(() => {
      const [kind, id] = [output.word(), output.word()];
      if (kind === 0) predicates.add(steps.splice(0), start);
      else
        steps.push(
          kind === 1 ? { type: "capture", name: this.captureNames[id] } : { type: "string", value: strings[id] },
        );
    });
    const { tests, others, properties } = predicates;
    this.predicates.push(Object.freeze(others) as QueryPredicate[]);
    return {
      start,
      end,
      tests,
      setProperties: Object.freeze(properties["set!"]),
      assertedProperties: Object.freeze(properties["is?"]),
      refutedProperties: Object.freeze(properties["is-not?"]),
    };
  }

  private run(node: Node, isByCapture: boolean, options?: QueryOptions): Results {
    const { tree } = check(node, Node, "Node");
    inputWords(options ? settings(options) : []);
    this.matchLimit = options?.matchLimit ?? NO_LIMIT;
    const watch = options?.progressCallback;
    const [query, pointer] = [this.pointer, node.give()];
    const call = (): number => wasm.query_run(query, pointer, isByCapture, !!watch);
    const { at, end } = new Output(
      watch ? enter({ progress: (currentOffset) => watch({ currentOffset }) }, call) : call(),
    );
    this.hasExceededLimit = words()[end - 1] !== 0;
    // A callback for the text may make calls that replace the output.
    if (typeof tree.text !== "string") return new Results(tree, this.patterns, words().slice(at, end), 0, end - at - 1);
    return new Results(tree, this.patterns, words(), at, end - 1);
  }
}

const IN_USE = "A query cannot be changed while it runs";
const NO_LIMIT = 0xffffffff;
const ORIGIN: Point = { row: 0, column: 0 };

/** What `query_run` takes as its input. */
function settings(options: QueryOptions): number[] {
  const range = (name: string, start?: number, end?: number, from?: Point, to?: Point): number[] => {
    [start, end, from, to] = [start ?? 0, end ?? 0, from ?? ORIGIN, to ?? ORIGIN];
    const all = [...placeWords(start, from), ...placeWords(end, to)];
    if (end !== 0 && start > end) throw new Error(`\`start${name}Index\` cannot be greater than \`end${name}Index\``);
    if (to !== ORIGIN && (from.row - to.row || from.column - to.column) > 0) {
      throw new Error(`\`start${name}Position\` cannot be greater than \`end${name}Position\``);
    }
    return all;
  };
  const { startContainingIndex, endContainingIndex, startContainingPosition, endContainingPosition } = options;
  return [
    ...range("", options.startIndex, options.endIndex, options.startPosition, options.endPosition),
    ...range("Containing", startContainingIndex, endContainingIndex, startContainingPosition, endContainingPosition),
    unsigned(options.matchLimit ?? NO_LIMIT) || NO_LIMIT,
    unsigned(options.maxStartDepth ?? NO_LIMIT),
  ];
}

const CAPTURE_WORDS = 1 + ROW_WORDS;

/** Steps through those results of `query_run` that meet their predicates. */
class Results implements Captured {
  patternIndex = 0;
  /** Which of the captures this result is, in a run by capture. */
  own = 0;
  count = 0;

  constructor(
    private readonly tree: Tree,
    private readonly patterns: Pattern[],
    private readonly memory: Uint32Array,
    /** Where the captures of the current result start. */
    private at: number,
    private readonly end: number,
  ) {}

  next(): boolean {
    const { memory } = this;
    while ((this.at += this.count * CAPTURE_WORDS) < this.end) {
      this.patternIndex = memory[this.at++];
      this.own = memory[this.at++];
      this.count = memory[this.at++];
      if (this.passes(this.patterns[this.patternIndex].tests)) return true;
    }
    return false;
  }

  indexAt(at: number): number {
    return this.memory[this.at + at * CAPTURE_WORDS];
  }

  nodeAt(at: number): Node {
    return nodeAt(this.tree, this.at + at * CAPTURE_WORDS + 1, this.memory);
  }

  textAt(at: number): string {
    const { text } = this.tree;
    if (typeof text !== "string") return this.nodeAt(at).text;
    const row = this.at + at * CAPTURE_WORDS + 1;
    return text.slice(this.memory[row + ROW_START] >>> 1, this.memory[row + ROW_END] >>> 1);
  }

  private passes(tests: Pattern["tests"]): boolean {
    for (const test of tests) if (!test(this)) return false;
    return true;
  }
}
