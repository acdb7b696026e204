/**
 * The layout of a tree in Wasm's memory, as `runtime/src/tree/record.rs` has it.
 *
 * A block is an array of records in pre-order, each of six 16-bit fields. A branch's record says how many lie below it,
 * so its children are found by skipping over those. A special record stands for siblings in another block.
 */

export const RECORD_BYTES = 12;
export const RECORD_FIELDS = 6;

/** The fields of a record. Its offsets are the low halves of those from the block's start. */
export const START = 0;
export const END = 1;
export const KIND = 2;
export const FLAGS = 4;
export const BELOW = 5;

/** The flags. */
export const HAS_ERROR = 1 << 12;
export const SPECIAL = 1 << 13;
export const EXTRA = 1 << 14;
export const BRANCH = 1 << 15;

/** The words of a `Row` in `wasm/src/node.rs`. The first five are the runtime's `NodeHandle`. */
export const ROW_START = 0;
export const ROW_ROW = 1;
export const ROW_COLUMN = 2;
export const ROW_INDEX = 3;
export const ROW_ID = 4;
export const ROW_RECORD = 5;
export const ROW_END = 6;
export const ROW_WORDS = 7;

/** What the nodes of one block share of their handles. */
export interface Block {
  /** The address of its first record. */
  readonly records: number;
  /** Whether it is under 64 KiB, so that its records hold the whole of their offsets. */
  readonly isShort: boolean;
  /** The handle of its first record, but for the start. */
  readonly row: number;
  readonly column: number;
  readonly index: number;
  readonly id: number;
}
