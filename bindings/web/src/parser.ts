import { type Callbacks, enter } from "./host.js";
import { Language } from "./language.js";
import { INTERNAL, Owner, check } from "./owned.js";
import { type Point, type Range, rangeWords, readRanges } from "./positions.js";
import { checkStarted, inputWords, wasm } from "./runtime.js";
import { type InitOptions, init } from "./startup.js";
import { Tree } from "./tree.js";

/** Gives some of the text from a place on: any amount, but none only at the end. */
export type ParseCallback = (index: number, position: Point) => string | undefined;
export type ProgressCallback = (progress: ParseState) => boolean;
export type LogCallback = (message: string, isLex: boolean) => void;

export interface ParseOptions {
  /** Limits this parse to some ranges of the text, which are in order. */
  includedRanges?: Range[];
  /** If it returns true, the parse gives null. The next one resumes it, unless `reset` comes first. */
  progressCallback?: (state: ParseState) => unknown;
}

export interface ParseState {
  /** In bytes, as in web-tree-sitter, so twice the index. */
  currentOffset: number;
  hasError: boolean;
}

/** Makes trees from texts. */
export class Parser extends Owner {
  language: Language | null = null;
  private logger: LogCallback | null = null;
  private hasRanges = false;
  private isBusy = false;
  private isCancelled = false;

  /** Loads the runtime. Nothing else works until it has finished. */
  static init(moduleOptions: InitOptions = {}): Promise<void> {
    return init(moduleOptions);
  }

  constructor() {
    checkStarted("construct a Parser");
    super(wasm.parser_new(), (pointer) => enter({}, () => wasm.parser_delete(pointer)));
  }

  setLanguage(language: Language | null): this {
    if (language) check(language, Language, "Language");
    this.reset();
    if (language && language !== this.language) wasm.parser_set_language(this.pointer, language.pointer);
    this.language = language ?? null;
    return this;
  }

  /** `oldTree` is the edited tree of an earlier version. It makes the parse faster. */
  parse(callback: string | ParseCallback, oldTree?: Tree | null, options?: ParseOptions): Tree | null {
    if (typeof callback !== "string" && typeof callback !== "function") {
      throw new Error("Argument must be a string or a function");
    }
    const old = oldTree ? check(oldTree, Tree, "Tree").pointer : 0;
    this.setRanges(options?.includedRanges ?? []);
    const { language, logger } = this;
    if (!language) return null;
    const watch = options?.progressCallback;
    const progress = watch && ((currentOffset: number, hasError: boolean) => watch({ currentOffset, hasError }));
    const pointer = this.run((parser) => wasm.parser_parse(parser, old, !!watch), {
      text: callback,
      progress,
      log: logger,
    });
    this.isCancelled = !pointer;
    return pointer ? new Tree(INTERNAL, pointer, language, callback) : null;
  }

  /** Abandons a cancelled parse. */
  reset(): void {
    this.idle();
    if (this.isCancelled) this.run(wasm.parser_reset);
    this.isCancelled = false;
  }

  /** The ranges of the last parse. */
  getIncludedRanges(): Range[] {
    return readRanges(wasm.parser_ranges(this.idle()));
  }

  setLogger(callback: LogCallback | boolean | null): this {
    if (callback && typeof callback !== "function") throw new Error("Logger callback must be a function");
    wasm.parser_set_logging(this.idle(), !!callback);
    this.logger = callback || null;
    return this;
  }

  getLogger(): LogCallback | null {
    return this.logger;
  }

  override delete(): void {
    if (this.holding.pointer) this.idle();
    super.delete();
  }

  /** @internal */
  protected idle(): number {
    if (this.isBusy) throw new Error("The parser is already in use");
    return this.pointer;
  }

  private setRanges(ranges: Range[]): void {
    const parser = this.idle();
    if (ranges.length === 0 && !this.hasRanges) return;
    inputWords(ranges.flatMap(rangeWords));
    if (!wasm.parser_set_ranges(parser)) throw new Error("Included ranges must be in order, and must not overlap");
    this.hasRanges = ranges.length > 0;
  }

  /** Makes a call that may run the scanner. If it fails, the parser is as if it had not been made. */
  private run(call: (parser: number) => number, callbacks: Callbacks = {}): number {
    const parser = this.idle();
    const tidy = (tree?: number): void => {
      if (tree) wasm.tree_delete(tree);
      // After a trap its state is unknown, so it cannot even be freed.
      this.holding.pointer = wasm.parser_new();
      this.hasRanges = false;
      if (this.language) wasm.parser_set_language(this.pointer, this.language.pointer);
      wasm.parser_set_logging(this.pointer, !!this.logger);
      if (tree !== undefined) this.holding.free(parser);
    };
    this.isBusy = true;
    try {
      return enter(callbacks, () => call(parser), tidy);
    } finally {
      this.isBusy = false;
    }
  }
}
