// What stands for `import.meta.url` in CommonJS: the file's own URL in Node, and else that of the page or the worker.
const url = globalThis.process?.getBuiltinModule?.("node:url");
export const moduleUrl = url && typeof __filename === "string" ? url.pathToFileURL(__filename).href : location.href;
