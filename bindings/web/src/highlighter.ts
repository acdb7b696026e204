import { inputTextOf } from "./diagnostics.js";
import { enter } from "./host.js";
import { Language } from "./language.js";
import { Owner, check } from "./owned.js";
import { bytes } from "./positions.js";
import { QueryError } from "./query-error.js";
import { Output, inputTexts, wasm } from "./runtime.js";
import { Tree } from "./tree.js";

/** The text of a grammar's `highlights.scm`, `injections.scm` and `locals.scm`. */
export interface HighlightQueries {
  highlights: string;
  injections?: string;
  locals?: string;
}

export interface HighlightOptions {
  /** The highlighters of other languages in the text, by the names that its injections use. */
  injected?: Record<string, Highlighter>;
}

export interface HighlightSpan {
  startIndex: number;
  endIndex: number;
  /** The capture's name, such as "function.builtin". */
  name: string;
}

/** The names of all highlighters' captures, which Wasm gives indexes into. */
let names: string[] = [];

/** Highlights texts of one language. */
export class Highlighter extends Owner {
  readonly language: Language;

  constructor(language: Language, { highlights, injections, locals }: HighlightQueries) {
    check(language, Language, "Language");
    const sources = [highlights, injections ?? "", locals ?? ""];
    inputTexts(...sources);
    const output = new Output(wasm.highlighter_new(language.pointer));
    const pointer = output.word();
    if (!pointer) {
      const index = output.word();
      const error = new QueryError(output, sources[index]);
      error.message += `, in the ${["highlights", "injections", "locals"][index]}`;
      throw error;
    }
    super(pointer, wasm.highlighter_delete);
    names = output.list(() => output.text());
    this.language = language;
  }

  /** The highlights in a tree, or in a range of it, in the order of their starts. They nest, and are cut to the range. */
  spans(tree: Tree, options: HighlightOptions & { startIndex?: number; endIndex?: number } = {}): HighlightSpan[] {
    if (check(tree, Tree, "Tree").language !== this.language) throw new Error("The tree is of another language");
    const [start, end] = [bytes(options.startIndex ?? 0), bytes(options.endIndex ?? Infinity)];
    const injected = this.lookup(options);
    inputTextOf(tree);
    const [own, pointer] = [this.pointer, tree.pointer];
    const output = result(enter({ injected }, () => wasm.highlighter_spans(own, pointer, start, end)));
    const spans: HighlightSpan[] = [];
    while (output.at < output.end) {
      spans.push({ startIndex: output.word() >>> 1, endIndex: output.word() >>> 1, name: names[output.word()] });
    }
    return spans;
  }

  /** A text with a `span` for each highlight, which has a class for each part of its name. */
  html(text: string, options: HighlightOptions = {}): string {
    const [injected, own] = [this.lookup(options), this.pointer];
    inputTexts(text);
    return result(enter({ injected }, () => wasm.highlighter_html(own))).text();
  }

  private lookup({ injected = {} }: HighlightOptions): (name: string) => number {
    const known = new Map<string | null, Highlighter>([[this.language.name, this], ...Object.entries(injected)]);
    known.forEach((highlighter) => check(highlighter, Highlighter, "Highlighter"));
    return (name) => known.get(name)?.pointer ?? 0;
  }
}

function result(address: number): Output {
  if (!address) throw new Error("The text is too long, or is not that of the tree");
  return new Output(address);
}
