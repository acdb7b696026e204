import { enter } from "./host.js";
import { check } from "./owned.js";
import { type Range, readRange, unsigned } from "./positions.js";
import { Output, inputTexts, wasm } from "./runtime.js";
import { Tree } from "./tree.js";

/** One syntax error. */
export interface Diagnostic {
  /** A sentence, such as "expected `,` or `]`, found `2`". */
  message: string;
  /** The first token that the parser could not take, and its type. */
  range: Range;
  found: string;
  /** The types of the tokens that could have come there, from the likeliest. */
  expected: string[];
  /** The innermost named node that the error is in, unless that is the root. */
  construct: { type: string; range: Range } | null;
  /** Ways to repair it, from the best. There may be none. */
  repairs: Repair[];
}

/** Changes to a text, after which it parses past an error. */
export interface Repair {
  /** A phrase, such as "insert `,`". */
  message: string;
  /** Each range of the text with what replaces it, in order. */
  edits: { range: Range; text: string }[];
}

/** @internal Makes all of a tree's text the input. */
export function inputTextOf(tree: Tree): void {
  if (tree.isEdited) throw new Error("The tree has been edited, so parse the new text first");
  const end = typeof tree.text === "string" ? tree.text.length : tree.rootNode.endIndex;
  inputTexts(tree.slice(0, end, () => ({ row: 0, column: 0 })));
}

/** Describes the first syntax errors of a tree, in order. */
export function diagnose(tree: Tree, limit = 100): Diagnostic[] {
  if (!check(tree, Tree, "Tree").rootNode.hasError && !tree.isEdited) return [];
  inputTextOf(tree);
  const [pointer, most] = [tree.pointer, unsigned(limit)];
  const output = new Output(enter({}, () => wasm.tree_diagnose(pointer, most)));
  const [text, range] = [() => output.text(), () => readRange(output)];
  return output.list(() => ({
    message: text(),
    range: range(),
    found: text(),
    expected: output.list(text),
    construct: output.list(() => ({ type: text(), range: range() }))[0] ?? null,
    repairs: output.list(() => ({ message: text(), edits: output.list(() => ({ range: range(), text: text() })) })),
  }));
}
