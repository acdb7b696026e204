/** The main entry point, with web-tree-sitter's API. */

import { setLocation } from "./startup.js";

// Bundlers look for this very expression, and copy the file that it names.
setLocation("treewright.wasm", () => new URL("treewright.wasm", import.meta.url));

export * from "./api.js";
