/**
 * Links a grammar's module into the runtime's memory and table, by WebAssembly's conventions for dynamic linking.
 * Its data and functions get fresh places there, and its imports come from our C library or from its own exports.
 */

import { wasm } from "./runtime.js";

/** The type of the part of `dylink.0` that says how much room the module needs. */
const MEMORY_INFO = 1;

/** Imports for which the runtime has a function of another name. The last two are C++'s `new` and `delete`. */
const ALIASES: Record<string, string> = { memcpy: "memmove", _Znwm: "malloc", _ZdlPv: "free" };

type Callable = (...all: unknown[]) => unknown;

export class SideModule {
  readonly imports: Record<string, Record<string, WebAssembly.ImportValue>> = {
    env: {},
    "GOT.mem": {},
    "GOT.func": {},
  };
  private readonly memoryBase: number;
  /** The export that gives the language. */
  private readonly entry: string;
  private exports: WebAssembly.Exports = {};

  /** What it throws is a phrase about the module. */
  constructor(module: WebAssembly.Module) {
    const isEntry = ({ name, kind }: WebAssembly.ModuleExportDescriptor): boolean =>
      kind === "function" && /^tree_sitter_\w+$/.test(name) && !name.includes("_external_scanner_");
    const entry = WebAssembly.Module.exports(module).find(isEntry);
    if (!entry) throw new Error("it is no grammar, since it has no function named tree_sitter_NAME");
    this.entry = entry.name;

    const [memorySize, alignment, tableSize] = roomFor(module);
    const start = wasm.c_calloc(1, memorySize + 2 ** alignment) >>> 0;
    if (start === 0) throw new Error(`there is no room for its ${memorySize} bytes`);
    this.memoryBase = Math.ceil(start / 2 ** alignment) * 2 ** alignment;
    const { memory, __indirect_function_table, __stack_pointer } = wasm;
    const shared: Record<string, WebAssembly.ImportValue> = {
      memory,
      __indirect_function_table,
      __stack_pointer,
      __memory_base: this.memoryBase,
      __table_base: __indirect_function_table.grow(tableSize),
    };
    for (const { module: from, name, kind } of WebAssembly.Module.imports(module)) {
      const address = (): WebAssembly.Global => new WebAssembly.Global({ value: "i32", mutable: true });
      (this.imports[from] ??= {})[name] =
        kind === "function" ? this.functionFor(name) : from.startsWith("GOT.") ? address() : shared[name];
    }
  }

  /** Finishes linking, and gives the address of the language. */
  start(instance: WebAssembly.Instance): number {
    this.exports = instance.exports;
    const table = wasm.__indirect_function_table;
    for (const [name, address] of Object.entries(this.imports["GOT.func"])) {
      const target = this.exports[name] ?? ours(name);
      (address as WebAssembly.Global).value = target ? table.grow(1, target) : 0;
    }
    for (const [name, address] of Object.entries(this.imports["GOT.mem"])) {
      const offset = this.exports[name];
      if (!(offset instanceof WebAssembly.Global)) throw new Error(`it needs the variable ${name}, which hosts lack`);
      (address as WebAssembly.Global).value = this.memoryBase + (offset.value as number);
    }
    // The last is what older tools called the two before it.
    for (const name of ["__wasm_apply_data_relocs", "__wasm_call_ctors", "__post_instantiate"]) {
      (this.exports[name] as Callable | undefined)?.();
    }
    return (this.exports[this.entry] as () => number)();
  }

  private functionFor(name: string): Callable {
    if (name === "__cxa_atexit") return () => 0;
    // A scanner may import what it never calls, so only the call fails.
    const late = (...all: unknown[]): unknown => {
      const own = this.exports[name] as Callable | undefined;
      if (own) return own(...all);
      const isFatal = name === "abort" || name === "__assert_fail";
      throw new Error(`its scanner has called ${name}${isFatal ? "" : ", which hosts do not offer"}`);
    };
    return ours(name) ?? late;
  }
}

function ours(name: string): Callable | undefined {
  return (wasm as unknown as Record<string, Callable | undefined>)[`c_${ALIASES[name] ?? name}`];
}

/** Its bytes of data, the logarithm of their alignment, and its entries in the table. */
function roomFor(module: WebAssembly.Module): [number, number, number] {
  const [current] = WebAssembly.Module.customSections(module, "dylink.0");
  const [older] = WebAssembly.Module.customSections(module, "dylink");
  const bytes = new Uint8Array(current ?? older ?? []);
  let at = 0;
  const number = (): number => {
    let value = 0;
    for (let scale = 1; at < bytes.length; scale *= 128) {
      value += (bytes[at] & 127) * scale;
      if (bytes[at++] < 128) return value;
    }
    throw new Error("it is not a side module, as `treewright build --wasm` writes");
  };
  // The current section is in parts, each with a type and a size. The older one is the one part that we need.
  while (current) {
    const [type, size] = [number(), number()];
    if (type === MEMORY_INFO) break;
    at += size;
  }
  return [number(), number(), number()];
}
