/** Places in a text. Here they count UTF-16 code units, and in Wasm bytes, of which there are twice as many. */

import { Output, SLOTS, words } from "./runtime.js";

export interface Point {
  row: number;
  column: number;
}

export interface Range {
  startPosition: Point;
  endPosition: Point;
  startIndex: number;
  endIndex: number;
}

const BEYOND = 0xffffffff;

/** @internal A negative number or a huge one stands for "beyond the text". */
export function unsigned(value: number): number {
  if (typeof value !== "number") throw new Error("Arguments must be numbers");
  return value < 0 || value > BEYOND ? BEYOND : value >>> 0;
}

/** @internal */
export function bytes(units: number): number {
  return Math.min(2 * unsigned(units), BEYOND);
}

/** @internal */
export function checkPoint(point: Point): Point {
  if (typeof point?.row === "number" && typeof point.column === "number") return point;
  throw new Error("Arguments must be {row, column} objects");
}

/** @internal */
export function placeWords(index: number, point: Point): number[] {
  return [bytes(index), unsigned(checkPoint(point).row), bytes(point.column)];
}

/** @internal */
export function rangeWords(range: Range): number[] {
  return [...placeWords(range.startIndex, range.startPosition), ...placeWords(range.endIndex, range.endPosition)];
}

/** @internal */
export function pointInSlots(): Point {
  const memory = words();
  return { row: memory[SLOTS], column: memory[SLOTS + 1] >>> 1 };
}

/** @internal */
export function readRange(output: Output): Range {
  const memory = words();
  const { at } = output;
  output.at += 6;
  return {
    startPosition: { row: memory[at + 1], column: memory[at + 2] >>> 1 },
    endPosition: { row: memory[at + 4], column: memory[at + 5] >>> 1 },
    startIndex: memory[at] >>> 1,
    endIndex: memory[at + 3] >>> 1,
  };
}

/** @internal */
export function readRanges(address: number): Range[] {
  const output = new Output(address);
  return output.list(() => readRange(output));
}
