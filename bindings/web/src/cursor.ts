import type { Kind } from "./language.js";
import { Node, nodeAt } from "./node.js";
import { INTERNAL, Owner, check, checkInternal } from "./owned.js";
import { type Point, bytes, checkPoint, pointInSlots, unsigned } from "./positions.js";
import { SLOTS, wasm } from "./runtime.js";
import type { Tree } from "./tree.js";

/** Walks a tree without an object for each node. It cannot leave the node that it was made on. */
export class TreeCursor extends Owner {
  private tree: Tree;

  /** @internal */
  constructor(key: typeof INTERNAL, pointer: number, tree: Tree) {
    checkInternal(key);
    super(pointer, wasm.cursor_delete);
    this.tree = tree;
  }

  copy(): TreeCursor {
    return new TreeCursor(INTERNAL, wasm.cursor_copy(this.pointer), this.tree);
  }

  get currentNode(): Node {
    wasm.cursor_node(this.pointer, this.tree.pointer);
    return nodeAt(this.tree, SLOTS);
  }

  /** It is 0 for a node without a field. */
  get currentFieldId(): number {
    return wasm.cursor_field(this.pointer);
  }

  get currentFieldName(): string | null {
    return this.tree.language.fields[this.currentFieldId];
  }

  /** How far it is below the node that it was made on. */
  get currentDepth(): number {
    return wasm.cursor_depth(this.pointer);
  }

  /** The current node's index in pre-order. */
  get currentDescendantIndex(): number {
    return wasm.cursor_index(this.pointer);
  }

  get nodeType(): string {
    return this.kind().type;
  }

  get nodeTypeId(): number {
    return this.kind().id;
  }

  get nodeIsNamed(): boolean {
    return this.kind().isNamed;
  }

  get nodeStateId(): number {
    return this.currentNode.parseState;
  }

  get nodeId(): number {
    return this.currentNode.id;
  }

  get nodeIsMissing(): boolean {
    return this.currentNode.isMissing;
  }

  get nodeText(): string {
    return this.tree.slice(this.startIndex, this.endIndex, () => this.startPosition);
  }

  get startIndex(): number {
    return wasm.cursor_start(this.pointer) >>> 1;
  }

  get endIndex(): number {
    return wasm.cursor_end(this.pointer) >>> 1;
  }

  get startPosition(): Point {
    wasm.cursor_point(this.pointer, 0);
    return pointInSlots();
  }

  get endPosition(): Point {
    wasm.cursor_point(this.pointer, 1);
    return pointInSlots();
  }

  gotoFirstChild(): boolean {
    return wasm.cursor_goto_first_child(this.pointer) !== 0;
  }

  gotoLastChild(): boolean {
    return wasm.cursor_goto_last_child(this.pointer) !== 0;
  }

  gotoParent(): boolean {
    return wasm.cursor_goto_parent(this.pointer) !== 0;
  }

  gotoNextSibling(): boolean {
    return wasm.cursor_goto_next_sibling(this.pointer) !== 0;
  }

  gotoPreviousSibling(): boolean {
    return wasm.cursor_goto_previous_sibling(this.pointer) !== 0;
  }

  /** Moves to the node with this `currentDescendantIndex`. */
  gotoDescendant(goalDescendantIndex: number): void {
    wasm.cursor_goto_descendant(this.pointer, goalDescendantIndex);
  }

  /** Moves to the first child that ends after this index, if there is one. */
  gotoFirstChildForIndex(goalIndex: number): boolean {
    return wasm.cursor_goto_child_for_byte(this.pointer, bytes(goalIndex)) !== 0;
  }

  gotoFirstChildForPosition(goalPosition: Point): boolean {
    const row = unsigned(checkPoint(goalPosition).row);
    return wasm.cursor_goto_child_for_point(this.pointer, row, bytes(goalPosition.column)) !== 0;
  }

  /** Starts over, as a cursor made on `node`. */
  reset(node: Node): void {
    wasm.cursor_reset(this.pointer, check(node, Node, "Node").give());
    this.tree = node.tree;
  }

  /** Becomes a copy of another cursor. */
  resetTo(cursor: TreeCursor): void {
    if (check(cursor, TreeCursor, "TreeCursor") !== this) wasm.cursor_reset_to(this.pointer, cursor.pointer);
    this.tree = cursor.tree;
  }

  private kind(): Kind {
    return this.tree.language.kind(wasm.cursor_kind(this.pointer));
  }
}
