/** What both entry points have. */

export { TreeCursor } from "./cursor.js";
export { Edit } from "./edit.js";
export { Language, type LanguageMetadata } from "./language.js";
export { LookaheadIterator } from "./lookahead.js";
export { Node } from "./node.js";
export { Parser } from "./parser.js";
export type { LogCallback, ParseCallback, ParseOptions, ParseState, ProgressCallback } from "./parser.js";
export type { Point, Range } from "./positions.js";
export type { PredicateStep, QueryPredicate, QueryProperties } from "./predicates.js";
export { CaptureQuantifier, Query } from "./query.js";
export type { QueryCapture, QueryMatch, QueryOptions, QueryState } from "./query.js";
export { QueryError } from "./query-error.js";
export { type InitOptions, LANGUAGE_VERSION, MIN_COMPATIBLE_VERSION } from "./startup.js";
export { Tree } from "./tree.js";
