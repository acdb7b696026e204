import { compile, readBytes } from "./files.js";
import { LookaheadIterator } from "./lookahead.js";
import { INTERNAL, checkInternal } from "./owned.js";
import { Output, checkStarted, inputTexts, wasm, words } from "./runtime.js";
import { SideModule } from "./side-module.js";
import { LANGUAGE_VERSION, MIN_COMPATIBLE_VERSION } from "./startup.js";

export interface LanguageMetadata {
  readonly major_version: number;
  readonly minor_version: number;
  readonly patch_version: number;
}

/** @internal What is known of a symbol. */
export interface Kind {
  name: string;
  /** The id and the name that its nodes report. */
  id: number;
  type: string;
  isVisible: boolean;
  isNamed: boolean;
}

/** @internal */
export const ERROR = 0xffff;
const ERROR_KIND: Kind = { name: "ERROR", id: ERROR, type: "ERROR", isVisible: true, isNamed: true };

/** A grammar that a parser can use. It stays loaded for good. */
export class Language {
  /** The names of the visible node types, by id. */
  types: string[];
  /** The names of the fields, by id. There is none for 0. */
  fields: (string | null)[];
  /** A grammar compiled for an ABI before 15 has no name, no metadata and no supertypes. */
  readonly name: string | null;
  readonly metadata: LanguageMetadata | null;
  readonly abiVersion: number;
  readonly stateCount: number;
  /** @internal */
  readonly pointer: number;
  private readonly kinds: Kind[];
  /** The answers of `idForNodeType` so far, for anonymous types and for named ones. */
  private readonly idsFound = [new Map<string, number>(), new Map<string, number>()];
  private idsByType?: Map<string, number[]>;
  private readonly fieldIds: Map<string | null, number>;
  private readonly subtypesById: Map<number, number[]>;

  /** @internal */
  constructor(key: typeof INTERNAL, pointer: number) {
    checkInternal(key);
    const output = new Output(wasm.language_describe(pointer));
    const [word, text] = [() => output.word(), () => output.text()];
    this.pointer = pointer;
    this.abiVersion = word();
    this.stateCount = word();
    this.name = output.list(text)[0] ?? null;
    const [major_version, minor_version, patch_version] = output.list(word);
    this.metadata = this.name === null ? null : { major_version, minor_version, patch_version };
    this.kinds = output.list(() => ({ name: text(), id: word(), type: "", isVisible: !!word(), isNamed: !!word() }));
    this.types = new Array<string>(this.kinds.length);
    this.kinds.forEach((kind, id) => {
      kind.type = this.kinds[kind.id].name;
      if (kind.isVisible) this.types[id] = kind.name;
    });
    this.fields = [null, ...output.list(text)];
    this.fieldIds = new Map(this.fields.slice(1).map((name, index) => [name, index + 1]));
    this.subtypesById = new Map(output.list(() => [word(), output.list(word)]));
  }

  /** Loads a grammar's `.wasm` from a path, a URL or its bytes. */
  static async load(input: string | URL | Uint8Array): Promise<Language> {
    checkStarted("load a Language");
    const isLocation = typeof input === "string" || input instanceof URL;
    const name = isLocation ? String(input) : "the grammar";
    const module = await compile(isLocation ? await readBytes(input) : input, name);
    try {
      const side = new SideModule(module);
      return languageAt(side.start(await WebAssembly.instantiate(module, side.imports)));
    } catch (cause) {
      throw refusal(name, cause);
    }
  }

  static loadSync(wasmModule: WebAssembly.Module): Language {
    checkStarted("load a Language");
    try {
      const side = new SideModule(wasmModule);
      return languageAt(side.start(new WebAssembly.Instance(wasmModule, side.imports)));
    } catch (cause) {
      throw refusal("the grammar", cause);
    }
  }

  /** @internal */
  kind(symbol: number): Kind {
    return symbol === ERROR ? ERROR_KIND : this.kinds[symbol];
  }

  /** @internal The ids that nodes of these types report. */
  idsOfTypes(types: string[]): number[] {
    if (!this.idsByType) {
      this.idsByType = new Map([["ERROR", [ERROR]]]);
      for (const [id, { type, id: reported, isVisible }] of this.kinds.entries()) {
        if (isVisible && id === reported) this.idsByType.set(type, [...(this.idsByType.get(type) ?? []), id]);
      }
    }
    return types.flatMap((type) => this.idsByType?.get(type) ?? []);
  }

  get fieldCount(): number {
    return this.fields.length - 1;
  }

  get nodeTypeCount(): number {
    return this.kinds.length;
  }

  get supertypes(): number[] {
    return [...this.subtypesById.keys()];
  }

  subtypes(supertype: number): number[] {
    return this.subtypesById.get(supertype)?.slice() ?? [];
  }

  fieldIdForName(fieldName: string): number | null {
    return this.fieldIds.get(fieldName) ?? null;
  }

  fieldNameForId(fieldId: number): string | null {
    return this.fields[fieldId] ?? null;
  }

  idForNodeType(type: string, named: boolean): number | null {
    const found = this.idsFound[named ? 1 : 0];
    let id = found.get(type);
    if (id === undefined) {
      inputTexts(type);
      id = wasm.language_id_for_kind(this.pointer, !!named);
      if (id) found.set(type, id);
    }
    return id || null;
  }

  nodeTypeForId(typeId: number): string | null {
    return this.kind(typeId)?.name ?? null;
  }

  nodeTypeIsNamed(typeId: number): boolean {
    return this.kind(typeId)?.isNamed ?? false;
  }

  nodeTypeIsVisible(typeId: number): boolean {
    return this.kind(typeId)?.isVisible ?? false;
  }

  /** The parse state that follows `stateId` after a symbol, or 0 if the symbol cannot come there. */
  nextState(stateId: number, typeId: number): number {
    return wasm.language_next_state(this.pointer, stateId, typeId);
  }

  /** The symbols that can come next in a parse state, or null if there is no such state. */
  lookaheadIterator(stateId: number): LookaheadIterator | null {
    const iterator = new LookaheadIterator(INTERNAL, this);
    return iterator.resetState(stateId) ? iterator : null;
  }
}

function languageAt(address: number): Language {
  // In every ABI, a language starts with its version.
  const version = words()[address >>> 2];
  if (!(version >= MIN_COMPATIBLE_VERSION && version <= LANGUAGE_VERSION)) {
    const range = `${MIN_COMPATIBLE_VERSION} through ${LANGUAGE_VERSION}`;
    throw new Error(`Incompatible language version ${version}. Compatibility range ${range}.`);
  }
  const pointer = wasm.language_new(address);
  const fault = wasm.language_fault(pointer);
  if (fault) throw new Error(new Output(fault).text());
  return new Language(INTERNAL, pointer);
}

function refusal(name: string, cause: unknown): Error {
  return new Error(`Cannot load ${name}: ${cause instanceof Error ? cause.message : String(cause)}`, { cause });
}
