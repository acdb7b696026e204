/** The Wasm module and its memory. `../wasm/src` says what each function does. */

/** A pointer, a number, or a boolean as 0 or 1. Numbers from 2³¹ on come back negative. */
type Call = (...numbers: (number | boolean)[]) => number;

type Of<Prefix extends string, Name extends string> = Record<`${Prefix}_${Name}`, Call>;

export type Exports = Record<"slots" | "input" | "bytes_in_use" | "abi_versions" | "c_calloc", Call> &
  Of<"language", "new" | "fault" | "describe" | "id_for_kind" | "next_state" | "lookaheads"> &
  Of<
    "parser",
    "new" | "delete" | "reset" | "parse" | "ranges" | `set_${"language" | "ranges" | "logging" | "repair"}`
  > &
  Of<"tree", "copy" | "delete" | "root" | "edit" | "ranges" | "changed_ranges" | "diagnose"> &
  Of<"node", "parent" | `${"next" | "previous"}_sibling` | "child" | "children" | "descendants_of_kinds" | "edit"> &
  Of<"node", `child_${"for_field" | "for_byte" | "with_descendant" | "count"}` | "field_of_child" | "to_string"> &
  Of<"node", `descendant_${"for_bytes" | "for_points" | "count"}` | "end" | "point" | "grammar_id" | "has_changes"> &
  Of<"node", "parse_state" | "next_parse_state"> &
  Of<"cursor", "new" | "copy" | "delete" | "reset" | "reset_to" | "node" | "point" | "kind" | "start" | "end"> &
  Of<"cursor", "field" | "depth" | "index"> &
  Of<"cursor_goto", `${"first" | "last"}_child` | `${"next" | "previous"}_sibling` | `child_for_${"byte" | "point"}`> &
  Of<"cursor_goto", "parent" | "descendant"> &
  Of<"query", "new" | "delete" | "run" | "quantifiers" | `disable_${"capture" | "pattern"}`> &
  Of<"query_is", "rooted" | "non_local" | "guaranteed"> &
  Of<"highlighter", "new" | "delete" | "spans" | "html"> & {
    memory: WebAssembly.Memory;
    __indirect_function_table: WebAssembly.Table;
    __stack_pointer: WebAssembly.Global<"i32">;
  };

/** It is undefined until `Parser.init` has finished. */
export let wasm: Exports;
/** The index in `words()` of the first slot. */
export let SLOTS = 0;

let allWords = new Uint32Array(0);
let allHalves = new Uint16Array(0);

export function start(exports: Exports): void {
  wasm = exports;
  SLOTS = wasm.slots() >>> 2;
}

export function checkStarted(what: string): void {
  if (!wasm) throw new Error(`cannot ${what} before calling \`init()\``);
}

/** The memory. Any call can make that grow, which empties the view, so it must not be kept across one. */
export function words(): Uint32Array {
  return allWords.length === 0 ? (allWords = new Uint32Array(wasm.memory.buffer)) : allWords;
}

/** The same in halves of words. */
export function halves(): Uint16Array {
  return allHalves.length === 0 ? (allHalves = new Uint16Array(wasm.memory.buffer)) : allHalves;
}

/** Copies part of a string to an index of `halves()`. */
export function copyUnits(text: string, start: number, count: number, to: number): void {
  const memory = halves();
  for (let index = 0; index < count; index++) memory[to + index] = text.charCodeAt(start + index);
}

export function inputWords(values: readonly number[]): void {
  const start = wasm.input(values.length) >>> 2;
  words().set(values, start);
}

export function inputTexts(...texts: string[]): void {
  for (const text of texts) {
    if (typeof text !== "string") throw new TypeError(`Expected a string, not ${Object.prototype.toString.call(text)}`);
  }
  const size = (text: string): number => 1 + ((text.length + 1) >>> 1);
  let at = wasm.input(texts.reduce((sum, text) => sum + size(text), 0)) >>> 2;
  for (const text of texts) {
    words()[at] = text.length;
    copyUnits(text, 0, text.length, 2 * (at + 1));
    at += size(text);
  }
}

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function textAt(address: number, length: number): string {
  return decoder.decode(new Uint8Array(words().buffer, address >>> 0, length));
}

/** Reads a function's output, which lasts until the next one. */
export class Output {
  /** Indexes in `words()`. */
  at: number;
  readonly end: number;

  constructor(address: number) {
    this.at = (address >>> 2) + 1;
    this.end = this.at + words()[this.at - 1];
  }

  word(): number {
    return words()[this.at++];
  }

  text(): string {
    const length = this.word();
    const text = textAt(4 * this.at, length);
    this.at += (length + 3) >>> 2;
    return text;
  }

  list<T>(read: (index: number) => T): T[] {
    const items: T[] = [];
    for (let count = this.word(); items.length < count;) items.push(read(items.length));
    return items;
  }
}
