/** Finds the runtime's module and starts it. */

import { compile, readBytes } from "./files.js";
import { host } from "./host.js";
import { type Exports, SLOTS, start, wasm, words } from "./runtime.js";

/** Those of Emscripten's options that say where the module is. Others are ignored. */
export interface InitOptions {
  /** Gives the path or URL of a file, given its name and the folder that it is expected in. */
  locateFile?: (name: string, folder: string) => string | URL;
  wasmBinary?: BufferSource | Uint8Array;
  instantiateWasm?: (imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance) => void) => unknown;
  [other: string]: unknown;
}

/** The newest ABI of grammars that can be loaded. `Parser.init` sets it. */
export let LANGUAGE_VERSION: number;
/** The oldest. */
export let MIN_COMPATIBLE_VERSION: number;

let file: { name: string; url: () => URL };
let starting: Promise<void> | undefined;

/** @internal */
export function setLocation(name: string, url: () => URL): void {
  file = { name, url };
}

/** @internal */
export function init(options: InitOptions): Promise<void> {
  starting ??= load(options).catch((error: unknown) => {
    starting = undefined;
    throw error;
  });
  return starting;
}

async function load(options: InitOptions): Promise<void> {
  const instance = await instantiate(options);
  start(instance.exports as unknown as Exports);
  wasm.abi_versions();
  [MIN_COMPATIBLE_VERSION, LANGUAGE_VERSION] = words().subarray(SLOTS, SLOTS + 2);
}

async function instantiate({ locateFile, wasmBinary, instantiateWasm }: InitOptions): Promise<WebAssembly.Instance> {
  if (instantiateWasm) {
    return new Promise((resolve, reject) => void Promise.resolve(instantiateWasm({ host }, resolve)).catch(reject));
  }
  const location = wasmBinary ? "wasmBinary" : locateFile ? locateFile(file.name, folder()) : file.url();
  const module = await compile(wasmBinary ?? (await readBytes(location)), String(location));
  const needed = file.name === "extras.wasm" ? "highlighter_new" : "abi_versions";
  if (!WebAssembly.Module.exports(module).some(({ name }) => name === needed)) {
    throw new Error(`Cannot start from ${String(location)}: it is not this package's ${file.name}`);
  }
  return WebAssembly.instantiate(module, { host });
}

/** A bundle may not know its own URL, which is often why `locateFile` is given. */
function folder(): string {
  try {
    return new URL(".", file.url()).href;
  } catch {
    return "";
  }
}
