/**
 * The functions that the Wasm module imports, and the calls that can reach them or a scanner.
 *
 * An exception must not pass through Rust. So the first one from a callback is kept, no callback runs after it, and it
 * is thrown once Rust has returned. A scanner's trap cannot be stopped in that way. What it passed over is abandoned.
 */

import type { Point } from "./positions.js";
import { copyUnits, textAt, wasm, words } from "./runtime.js";

export type Text = string | ((index: number, position: Point) => string | undefined);

/** What one call may need of its caller. */
export interface Callbacks {
  text?: Text;
  progress?: (byte: number, hasError: boolean) => unknown;
  log?: ((message: string, isLex: boolean) => void) | null;
  injected?: (name: string) => number;
}

const NONE: Callbacks = {};
let current = NONE;
/** Where the stack starts. Reading that is slow. */
let emptyStack: number | undefined;
let failure: { error: unknown } | undefined;

function attempt<T>(fallback: T, callback: () => T): T {
  try {
    return failure ? fallback : callback();
  } catch (error) {
    failure = { error };
    return fallback;
  }
}

/** Makes such a call. If it fails, `tidy` gets its result, of which there is none after a trap. */
export function enter(callbacks: Callbacks, call: () => number, tidy?: (result?: number) => void): number {
  const outer = current;
  const stack = outer === NONE ? (emptyStack ??= wasm.__stack_pointer.value) : wasm.__stack_pointer.value;
  let result: number | undefined;
  current = callbacks;
  try {
    result = call();
  } catch (cause) {
    wasm.__stack_pointer.value = stack;
    failure ??= {
      error: new Error(`The grammar's code has failed, or memory has run out: ${String(cause)}`, { cause }),
    };
  }
  current = outer;
  const failed = failure;
  if (!failed) return result!;
  failure = undefined;
  tidy?.(result);
  throw failed.error;
}

/** In the order of `Question` in `libc.rs`. The classes are those of the C library that web-tree-sitter has. */
const QUESTIONS: ((character: string) => boolean | string)[] = [
  (character) => /[\p{Alphabetic}\p{Nd}]/u.test(character),
  (character) => /[\x85\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000]/.test(character),
  (character) =>
    /[^\p{Alphabetic}\p{Nd}\p{Cc}\p{Cs}\p{Co}\p{Cn}\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000]/u.test(
      character,
    ),
  // JavaScript maps `İ`, `ß` and Greek letters with a small iota below to two characters, but C has one for each.
  (character) => (character === "İ" ? "i" : character.toLowerCase()),
  (character) => {
    const capital =
      character === "ß"
        ? "ẞ"
        : character
            .normalize("NFD")
            .replace(/^[αηω](?=.*\u0345)/, (it) => it.toUpperCase())
            .normalize();
    return character.toUpperCase().length > character.length && /^[\p{Lu}\p{Lt}]$/u.test(capital)
      ? capital
      : character.toUpperCase();
  },
];

const SHORT_PIECE = 64;
const encoder = new TextEncoder();

/** As in web-tree-sitter, an object is not. A callback may well return one by the way, or be `async`. */
const isTrue = (result: unknown): boolean => typeof result !== "object" && (Number(result) | 0) !== 0;

export const host = {
  read(index: number, row: number, column: number, out: number, most: number): number {
    const { text = "" } = current;
    const isWhole = typeof text === "string";
    const piece = isWhole ? text : attempt("", () => text(index, { row, column }));
    const start = isWhole ? index : 0;
    const count = typeof piece === "string" ? Math.max(0, Math.min(most, piece.length - start)) : 0;
    if (count > SHORT_PIECE) {
      // The encoder is many times as fast as a loop, but writes only UTF-8.
      const bytes = new Uint8Array(words().buffer, out >>> 0, count);
      if (encoder.encodeInto(piece!.slice(start, start + count), bytes).read === count) return -count;
    }
    copyUnits(piece!, start, count, out >>> 1);
    return count;
  },

  progress: (byte: number, hasError: number) => attempt(true, () => isTrue(current.progress?.(byte, hasError !== 0))),

  log(isLex: number, message: number, length: number): void {
    const { log } = current;
    attempt(undefined, () => log?.(textAt(message, length), isLex !== 0));
  },

  injected: (name: number, length: number) => attempt(0, () => current.injected?.(textAt(name, length)) ?? 0),

  character(question: number, code: number): number | boolean {
    const isCharacter = code >= 0 && code <= 0x10ffff;
    const answer = QUESTIONS[question](String.fromCodePoint(isCharacter ? code : 0));
    if (typeof answer === "boolean") return answer;
    // C maps a character only to one other.
    const [first, second] = answer;
    return isCharacter && second === undefined ? first.codePointAt(0)! : code;
  },
};
