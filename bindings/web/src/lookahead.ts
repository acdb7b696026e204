import { Language } from "./language.js";
import { type INTERNAL, check, checkInternal } from "./owned.js";
import { Output, wasm } from "./runtime.js";

/** The names of the symbols that are valid in one parse state. */
export class LookaheadIterator implements Iterable<string> {
  private language: Language | null;
  private state = 0;
  /** They are listed when the first is asked for. */
  private symbols?: number[];
  private index = -1;

  /** @internal */
  constructor(key: typeof INTERNAL, language: Language) {
    checkInternal(key);
    this.language = language;
  }

  /** The symbol that was last given. There is none before the first and after the last. */
  get currentTypeId(): number | null {
    this.live();
    return this.symbols?.[this.index] ?? null;
  }

  get currentType(): string | null {
    const id = this.currentTypeId;
    return id === null ? null : this.live().nodeTypeForId(id);
  }

  delete(): void {
    this.language = null;
  }

  /** Starts over. If there is no such state, nothing changes and the result is false. */
  reset(language: Language, stateId: number): boolean {
    this.live();
    if (!(stateId >= 0 && stateId < check(language, Language, "Language").stateCount)) return false;
    [this.language, this.state, this.symbols, this.index] = [language, stateId, undefined, -1];
    return true;
  }

  resetState(stateId: number): boolean {
    return this.reset(this.live(), stateId);
  }

  [Symbol.iterator](): Iterator<string> {
    return {
      next: () => {
        if (!this.symbols) {
          const output = new Output(wasm.language_lookaheads(this.live().pointer, this.state));
          this.symbols = output.list(() => output.word());
        }
        this.index++;
        const value = this.currentType;
        return value === null ? { done: true, value: "" } : { done: false, value };
      },
    };
  }

  private live(): Language {
    if (!this.language) throw new Error("This LookaheadIterator has been deleted");
    return this.language;
  }
}
