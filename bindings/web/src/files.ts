/** Gets a module's bytes from a path or a URL, in Node or in a browser. */

/** Bundlers cannot see this import, and so leave it alone. */
const node = (globalThis as { process?: Partial<NodeJS.Process> }).process?.getBuiltinModule?.("node:fs/promises");

export async function readBytes(location: string | URL): Promise<Uint8Array> {
  const name = String(location);
  if (node && !/^(https?|data|blob):/.test(name)) {
    return node.readFile(name.startsWith("file:") ? new URL(name) : name).catch((cause: Error) => {
      throw Object.assign(cause, { message: `Cannot load ${name}: ${cause.message}` });
    });
  }
  const response = await fetch(location);
  if (!response.ok) throw new Error(`Cannot load ${name}: the status is ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

export async function compile(bytes: BufferSource | Uint8Array, name: string): Promise<WebAssembly.Module> {
  try {
    return await WebAssembly.compile(bytes as BufferSource);
  } catch (cause) {
    throw new Error(`Cannot load ${name}: it is not a Wasm module (${String(cause)})`, { cause });
  }
}
