/** The larger entry point: all of the main one, with repair, diagnostics and highlighting. It has a runtime of its own. */

import { type ParseCallback, type ParseOptions, Parser as PlainParser } from "./parser.js";
import { wasm } from "./runtime.js";
import { setLocation } from "./startup.js";
import type { Tree } from "./tree.js";

// Bundlers look for this very expression, and copy the file that it names.
setLocation("extras.wasm", () => new URL("extras.wasm", import.meta.url));

export * from "./api.js";
export { type Diagnostic, type Repair, diagnose } from "./diagnostics.js";
export { type HighlightOptions, type HighlightQueries, type HighlightSpan, Highlighter } from "./highlighter.js";

/** Makes trees from texts. */
export class Parser extends PlainParser {
  /** Whether a broken text gets the tree of what was most likely meant, rather than Tree-sitter's. */
  repair = false;

  override parse(callback: string | ParseCallback, oldTree?: Tree | null, options?: ParseOptions): Tree | null {
    wasm.parser_set_repair(this.idle(), !!this.repair);
    return super.parse(callback, oldTree, options);
  }
}
