import { TreeCursor } from "./cursor.js";
import { type Edit, giveEdit } from "./edit.js";
import { ERROR, type Kind } from "./language.js";
import { INTERNAL, check, checkInternal } from "./owned.js";
import { type Point, bytes, checkPoint, pointInSlots, unsigned } from "./positions.js";
import * as R from "./records.js";
import { Output, SLOTS, halves, inputWords, wasm, words } from "./runtime.js";
import type { Tree } from "./tree.js";

const ORIGIN: Point = { row: 0, column: 0 };

/** One node of a tree. What its record says is read from there, and the rest is asked of Wasm. */
export class Node {
  /** The address of its record, which no other node of its tree has. */
  id: number;
  startIndex: number;
  tree: Tree;
  /** @internal */
  block: R.Block;
  private knownStart: Point | undefined;
  private knownChildren: Node[] | undefined;
  private knownNamedChildren: Node[] | undefined;

  /** @internal */
  constructor(key: typeof INTERNAL, tree: Tree, id: number, startIndex: number, block: R.Block) {
    checkInternal(key);
    this.id = id;
    this.startIndex = startIndex;
    this.tree = tree;
    this.block = block;
    this.knownStart = undefined;
    this.knownChildren = undefined;
    this.knownNamedChildren = undefined;
  }

  /** The name of its rule or alias, or the text of an anonymous token. */
  get type(): string {
    return this.kind().type;
  }

  get typeId(): number {
    return this.kind().id;
  }

  /** Its type before its parent renamed it with an alias. */
  get grammarType(): string {
    return this.tree.language.kind(this.grammarId).name;
  }

  get grammarId(): number {
    return wasm.node_grammar_id(this.give());
  }

  /** Whether it stands for a rule, rather than for a string in the grammar. */
  get isNamed(): boolean {
    return this.kind().isNamed;
  }

  /** Whether it is something that may appear anywhere, such as a comment. */
  get isExtra(): boolean {
    return (this.field(R.FLAGS) & R.EXTRA) !== 0;
  }

  get isError(): boolean {
    return this.field(R.KIND) === ERROR;
  }

  /** Whether it is a token that the text lacks, which the parser made up in order to go on. */
  get isMissing(): boolean {
    return (this.field(R.FLAGS) & (R.HAS_ERROR | R.BRANCH)) === R.HAS_ERROR && !this.isError;
  }

  /** Whether it is, or holds, an ERROR or a MISSING node. */
  get hasError(): boolean {
    return (this.field(R.FLAGS) & R.HAS_ERROR) !== 0;
  }

  /** Whether an edit has touched it. */
  get hasChanges(): boolean {
    return wasm.node_has_changes(this.give()) !== 0;
  }

  get endIndex(): number {
    if (!this.isReadable()) return wasm.node_end(this.give()) >>> 1;
    return this.startIndex + ((this.field(R.END) - this.field(R.START)) >>> 1);
  }

  get startPosition(): Point {
    if (this.knownStart) return this.knownStart;
    wasm.node_point(this.give(), 0);
    return (this.knownStart = pointInSlots());
  }

  get endPosition(): Point {
    wasm.node_point(this.give(), 1);
    return pointInSlots();
  }

  get text(): string {
    const { text } = this.tree;
    if (typeof text === "string") return text.slice(this.startIndex, this.endIndex);
    return this.tree.slice(this.startIndex, this.endIndex, () => this.startPosition);
  }

  get parseState(): number {
    return wasm.node_parse_state(this.give());
  }

  get nextParseState(): number {
    return wasm.node_next_parse_state(this.give());
  }

  equals(other: Node): boolean {
    return this.tree === other.tree && this.id === other.id;
  }

  get children(): Node[] {
    const isBranch = this.isBranch();
    return (this.knownChildren ??= isBranch
      ? (this.readChildren() ?? this.list(wasm.node_children(this.give(), 0)))
      : []);
  }

  get namedChildren(): Node[] {
    const { children } = this;
    return (this.knownNamedChildren ??= children.filter((child) => child.isNamed));
  }

  get childCount(): number {
    return this.isBranch() ? wasm.node_child_count(this.give(), 0) : 0;
  }

  get namedChildCount(): number {
    return this.isBranch() ? wasm.node_child_count(this.give(), 1) : 0;
  }

  /** How many nodes its subtree has, itself included. */
  get descendantCount(): number {
    return wasm.node_descendant_count(this.give());
  }

  child(index: number): Node | null {
    return this.isBranch() ? this.found(wasm.node_child(this.give(), 0, index)) : null;
  }

  namedChild(index: number): Node | null {
    return this.isBranch() ? this.found(wasm.node_child(this.give(), 1, index)) : null;
  }

  get firstChild(): Node | null {
    return this.child(0);
  }

  get firstNamedChild(): Node | null {
    return this.namedChild(0);
  }

  get lastChild(): Node | null {
    return this.child(this.childCount - 1);
  }

  get lastNamedChild(): Node | null {
    return this.namedChild(this.namedChildCount - 1);
  }

  childForFieldId(fieldId: number): Node | null {
    return this.isBranch() ? this.found(wasm.node_child_for_field(this.give(), fieldId)) : null;
  }

  childForFieldName(fieldName: string): Node | null {
    return this.childForFieldId(this.tree.language.fieldIdForName(fieldName) ?? 0);
  }

  childrenForFieldId(fieldId: number): Node[] {
    return this.isBranch() && fieldId >= 1 ? this.list(wasm.node_children(this.give(), fieldId)) : [];
  }

  childrenForFieldName(fieldName: string): Node[] {
    return this.childrenForFieldId(this.tree.language.fieldIdForName(fieldName) ?? 0);
  }

  fieldNameForChild(index: number): string | null {
    return this.tree.language.fields[wasm.node_field_of_child(this.give(), 0, index)];
  }

  fieldNameForNamedChild(index: number): string | null {
    return this.tree.language.fields[wasm.node_field_of_child(this.give(), 1, index)];
  }

  /** Its first child that ends after this index. */
  firstChildForIndex(index: number): Node | null {
    return this.found(wasm.node_child_for_byte(this.give(), 0, bytes(index)));
  }

  firstNamedChildForIndex(index: number): Node | null {
    return this.found(wasm.node_child_for_byte(this.give(), 1, bytes(index)));
  }

  get parent(): Node | null {
    return this.found(wasm.node_parent(this.give()));
  }

  get nextSibling(): Node | null {
    return this.found(wasm.node_next_sibling(this.give(), 0));
  }

  get nextNamedSibling(): Node | null {
    return this.found(wasm.node_next_sibling(this.give(), 1));
  }

  get previousSibling(): Node | null {
    return this.found(wasm.node_previous_sibling(this.give(), 0));
  }

  get previousNamedSibling(): Node | null {
    return this.found(wasm.node_previous_sibling(this.give(), 1));
  }

  /** Its child that is, or holds, `descendant`. */
  childWithDescendant(descendant: Node): Node | null {
    if (check(descendant, Node, "Node").tree.parse !== this.tree.parse) return null;
    descendant.give(SLOTS + 5);
    return this.found(wasm.node_child_with_descendant(this.give()));
  }

  /** The smallest node in it that covers this range. */
  descendantForIndex(start: number, end = start): Node | null {
    return this.found(wasm.node_descendant_for_bytes(this.give(), 0, bytes(start), bytes(end)));
  }

  namedDescendantForIndex(start: number, end = start): Node | null {
    return this.found(wasm.node_descendant_for_bytes(this.give(), 1, bytes(start), bytes(end)));
  }

  descendantForPosition(start: Point, end = start): Node | null {
    return this.covering(0, start, end);
  }

  namedDescendantForPosition(start: Point, end = start): Node | null {
    return this.covering(1, start, end);
  }

  /** The nodes in it, itself included, that have one of these types and overlap the range. */
  descendantsOfType(types: string | string[], startPosition = ORIGIN, endPosition = ORIGIN): Node[] {
    const [start, end] = [checkPoint(startPosition), checkPoint(endPosition)];
    inputWords(this.tree.language.idsOfTypes(Array.isArray(types) ? types : [types]));
    const bounds = [unsigned(start.row), bytes(start.column), unsigned(end.row), bytes(end.column)];
    return this.list(wasm.node_descendants_of_kinds(this.give(), ...bounds));
  }

  /** A cursor that starts on this node and cannot leave it. */
  walk(): TreeCursor {
    return new TreeCursor(INTERNAL, wasm.cursor_new(this.give()), this.tree);
  }

  /** Moves it to where it starts after an edit. Nodes taken from the tree after `Tree.edit` do not need this. */
  edit(edit: Edit): void {
    giveEdit(edit);
    wasm.node_edit(this.give());
    const moved = nodeAt(this.tree, SLOTS);
    this.startIndex = moved.startIndex;
    this.block = moved.block;
    this.knownStart = undefined;
  }

  /** Its named descendants and their fields, as an S-expression. */
  toString(): string {
    return new Output(wasm.node_to_string(this.give())).text();
  }

  /** @internal Puts its handle in the slots, and gives the pointer of its tree. */
  give(at = SLOTS): number {
    const { block } = this;
    const memory = words();
    const index = (this.id - block.records) / R.RECORD_BYTES;
    memory[at + R.ROW_START] = 2 * this.startIndex;
    memory[at + R.ROW_ROW] = block.row;
    memory[at + R.ROW_COLUMN] = block.column;
    memory[at + R.ROW_INDEX] = block.index | index;
    memory[at + R.ROW_ID] = block.id + (index << 16);
    return this.tree.pointer;
  }

  /** The index of its record in `halves()`. It throws if the record is gone with its tree. */
  private record(): number {
    return this.tree.pointer && this.id >>> 1;
  }

  private field(field: number): number {
    return halves()[this.record() + field];
  }

  private kind(): Kind {
    return this.tree.language.kind(this.field(R.KIND));
  }

  private isBranch(): boolean {
    return (this.field(R.FLAGS) & R.BRANCH) !== 0;
  }

  private isReadable(): boolean {
    return this.block.isShort && !this.tree.isEdited;
  }

  /** Its children, if its own block tells all about them. */
  private readChildren(): Node[] | undefined {
    if (!this.isReadable()) return undefined;
    const memory = halves();
    const record = this.record();
    const blockStart = this.startIndex - (memory[record + R.START] >>> 1);
    const end = record + R.RECORD_FIELDS * (1 + memory[record + R.BELOW]);
    let count = 0;
    for (let child = record + R.RECORD_FIELDS; child < end; child = after(memory, child), count++) {
      if (memory[child + R.FLAGS] & R.SPECIAL) return undefined;
    }
    // An array that grows starts with room for 17, which would be most of a walk's memory.
    const children = new Array<Node>(count);
    for (let index = 0, child = record + R.RECORD_FIELDS; index < count; index++, child = after(memory, child)) {
      children[index] = new Node(
        INTERNAL,
        this.tree,
        2 * child,
        blockStart + (memory[child + R.START] >>> 1),
        this.block,
      );
    }
    return children;
  }

  private covering(isNamed: number, start: Point, end: Point): Node | null {
    const [from, to] = [unsigned(checkPoint(start).row), unsigned(checkPoint(end).row)];
    const tree = this.give();
    return this.found(wasm.node_descendant_for_points(tree, isNamed, from, bytes(start.column), to, bytes(end.column)));
  }

  private found(exists: number): Node | null {
    return exists ? nodeAt(this.tree, SLOTS) : null;
  }

  private list(address: number): Node[] {
    const { at, end } = new Output(address);
    const nodes = new Array<Node>((end - at) / R.ROW_WORDS);
    for (let index = 0; index < nodes.length; index++) nodes[index] = nodeAt(this.tree, at + index * R.ROW_WORDS);
    return nodes;
  }
}

/** The record that follows one and all below it. */
function after(memory: Uint16Array, record: number): number {
  return record + R.RECORD_FIELDS * (memory[record + R.FLAGS] & R.BRANCH ? 1 + memory[record + R.BELOW] : 1);
}

/** @internal The node whose row is at this index of `memory`. */
export function nodeAt(tree: Tree, at: number, memory = words()): Node {
  const index = memory[at + R.ROW_INDEX] & 0xffff;
  const id = memory[at + R.ROW_RECORD] - (memory[at + R.ROW_RECORD] & 1);
  const records = id - index * R.RECORD_BYTES;
  // As signed numbers these fit in a field without a box. They wrap back when they are stored.
  const row = memory[at + R.ROW_ROW] | 0;
  const column = memory[at + R.ROW_COLUMN] | 0;
  const rest = memory[at + R.ROW_INDEX] ^ index;
  let block = tree.lastBlock;
  if (
    block === null ||
    block.records !== records ||
    block.row !== row ||
    block.column !== column ||
    block.index !== rest
  ) {
    const isShort = id === memory[at + R.ROW_RECORD];
    const first = (memory[at + R.ROW_ID] - (index << 16)) | 0;
    block = tree.lastBlock = { records, isShort, row, column, index: rest, id: first };
  }
  return new Node(INTERNAL, tree, id, memory[at + R.ROW_START] >>> 1, block);
}
