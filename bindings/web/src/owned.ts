/**
 * Objects that own memory in Wasm, which comes back on `delete` or when they are collected.
 *
 * The collector runs when JavaScript's own memory fills, and cannot see ours. So for each megabyte that Wasm's objects
 * come to use, one of them is given an untouched buffer of that size, which the collector does count.
 */

import { wasm } from "./runtime.js";

const BALLAST_STEP = 1 << 20;
/** The bytes in use that there is ballast for, or that were in use before. */
let accounted = 0;

/** A pointer, with how to free it. It is 0 once that is done. */
export interface Holding {
  pointer: number;
  readonly free: (pointer: number) => unknown;
}

const registry = new FinalizationRegistry<Holding>((holding) => {
  try {
    release(holding);
  } catch {
    // A scanner has trapped while it was destroyed, and nobody is left to be told.
  }
});

function release(holding: Holding): void {
  const { pointer } = holding;
  holding.pointer = 0;
  if (pointer !== 0) holding.free(pointer);
}

export abstract class Owner {
  /** @internal */
  readonly holding: Holding;
  /** @internal */
  ballast?: ArrayBuffer;

  /** @internal */
  constructor(pointer: number, free: (pointer: number) => unknown) {
    this.holding = { pointer, free };
    registry.register(this, this.holding);
    const used = wasm.bytes_in_use() >>> 0;
    if (used >= accounted + BALLAST_STEP) this.ballast = new ArrayBuffer(used - accounted);
    if (used < accounted || this.ballast) accounted = used;
  }

  /** @internal */
  get pointer(): number {
    return this.holding.pointer || this.refuse();
  }

  /** Frees its memory now, rather than some time after it was last used. Using it afterwards throws. */
  delete(): void {
    this.ballast = undefined;
    release(this.holding);
  }

  private refuse(): never {
    throw new Error(`This ${this.constructor.name} has been deleted`);
  }
}

/** Refuses an argument of another class, whose pointer would be taken for one of this. */
export function check<T>(value: T, expected: abstract new (...all: never[]) => unknown, name: string): T {
  if (value instanceof expected) return value;
  throw new TypeError(`Argument must be a ${name}`);
}

/** Only this package has it, so only it can construct the classes that ask for it. */
export const INTERNAL = Symbol("internal");

export function checkInternal(key: unknown): void {
  if (key !== INTERNAL) throw new Error("Illegal constructor");
}
