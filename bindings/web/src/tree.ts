import type { TreeCursor } from "./cursor.js";
import { type Edit, giveEdit } from "./edit.js";
import type { Text } from "./host.js";
import type { Language } from "./language.js";
import { type Node, nodeAt } from "./node.js";
import { INTERNAL, Owner, check, checkInternal } from "./owned.js";
import { type Point, type Range, bytes, checkPoint, readRanges, unsigned } from "./positions.js";
import type { Block } from "./records.js";
import { SLOTS, wasm } from "./runtime.js";

/** The syntax tree of one text. */
export class Tree extends Owner {
  language: Language;
  /** @internal */
  readonly text: Text;
  /** @internal After an edit, the offsets in its records are no longer those of its nodes. */
  isEdited = false;
  /** @internal Only its copies share it. They share its nodes' handles too. */
  parse = {};
  /** @internal That of the last node that came from Wasm, which the next one is likely to share. */
  lastBlock: Block | null = null;

  /** @internal */
  constructor(key: typeof INTERNAL, pointer: number, language: Language, text: Text) {
    checkInternal(key);
    super(pointer, wasm.tree_delete);
    this.language = language;
    this.text = text;
  }

  /** A copy that can be edited on its own. It takes constant time. */
  copy(): Tree {
    const copy = new Tree(INTERNAL, wasm.tree_copy(this.pointer), this.language, this.text);
    copy.isEdited = this.isEdited;
    copy.parse = this.parse;
    return copy;
  }

  get rootNode(): Node {
    wasm.tree_root(this.pointer, 0, 0, 0);
    return nodeAt(this, SLOTS);
  }

  /** The root node, as if the text began at this index and point. */
  rootNodeWithOffset(offsetBytes: number, offsetExtent: Point): Node {
    wasm.tree_root(
      this.pointer,
      bytes(offsetBytes),
      unsigned(checkPoint(offsetExtent).row),
      bytes(offsetExtent.column),
    );
    return nodeAt(this, SLOTS);
  }

  /** Moves its nodes to where they are after an edit to the text. */
  edit(edit: Edit): void {
    giveEdit(edit);
    wasm.tree_edit(this.pointer);
    this.isEdited = true;
  }

  walk(): TreeCursor {
    return this.rootNode.walk();
  }

  /** The ranges whose syntax differs between this edited tree and the one that was parsed from it. */
  getChangedRanges(other: Tree): Range[] {
    return readRanges(wasm.tree_changed_ranges(this.pointer, check(other, Tree, "Tree").pointer));
  }

  getIncludedRanges(): Range[] {
    return readRanges(wasm.tree_ranges(this.pointer));
  }

  /** @internal The text from `start` to `end`. A callback is told where each piece starts. */
  slice(start: number, end: number, startPosition: () => Point): string {
    const { text } = this;
    if (typeof text === "string") return text.slice(start, end);
    let { row, column } = startPosition();
    let whole = "";
    while (whole.length < end - start) {
      const piece = text(start + whole.length, { row, column })?.slice(0, end - start - whole.length);
      if (!piece) break;
      whole += piece;
      if (whole.length === end - start) break;
      const lines = piece.split("\n");
      row += lines.length - 1;
      column = (lines.length > 1 ? 0 : column) + lines[lines.length - 1].length;
    }
    return whole;
  }
}
