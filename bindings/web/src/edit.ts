import { type Point, type Range, bytes, checkPoint, unsigned } from "./positions.js";
import { SLOTS, words } from "./runtime.js";

type EditFields = Omit<Edit, "editPoint" | "editRange">;

/** The replacement of one stretch of text by another. It is plain data, and works before `Parser.init`. */
export class Edit {
  startIndex: number;
  oldEndIndex: number;
  newEndIndex: number;
  startPosition: Point;
  oldEndPosition: Point;
  newEndPosition: Point;

  constructor(fields: EditFields) {
    this.startIndex = fields.startIndex >>> 0;
    this.oldEndIndex = fields.oldEndIndex >>> 0;
    this.newEndIndex = fields.newEndIndex >>> 0;
    this.startPosition = fields.startPosition;
    this.oldEndPosition = fields.oldEndPosition;
    this.newEndPosition = fields.newEndPosition;
  }

  /** Where a place is after the edit. One inside the replaced stretch goes to the end of the replacement. */
  editPoint(point: Point, index: number): { point: Point; index: number } {
    return moved(this, point, index, this.newEndPosition, this.newEndIndex);
  }

  /** Where a range is after the edit. A bound inside the replaced stretch goes to the start of that. */
  editRange(range: Range): Range {
    const start = moved(this, range.startPosition, range.startIndex, this.startPosition, this.startIndex);
    const end = moved(this, range.endPosition, range.endIndex, this.startPosition, this.startIndex);
    return { startIndex: start.index, startPosition: start.point, endIndex: end.index, endPosition: end.point };
  }
}

function moved(
  edit: Edit,
  point: Point,
  index: number,
  inside: Point,
  insideIndex: number,
): { point: Point; index: number } {
  if (index < edit.oldEndIndex) {
    return index > edit.startIndex ? { point: { ...inside }, index: insideIndex } : { point: { ...point }, index };
  }
  const [from, to] = [edit.oldEndPosition, edit.newEndPosition];
  const column = point.row === from.row ? point.column - from.column + to.column : point.column;
  return { point: { row: point.row - from.row + to.row, column }, index: index - edit.oldEndIndex + edit.newEndIndex };
}

/** @internal Puts it in the slots after those of a node. */
export function giveEdit(edit: EditFields): void {
  givePlace(SLOTS + 5, edit.startIndex, edit.startPosition);
  givePlace(SLOTS + 8, edit.oldEndIndex, edit.oldEndPosition);
  givePlace(SLOTS + 11, edit.newEndIndex, edit.newEndPosition);
}

function givePlace(at: number, index: number, point: Point): void {
  const memory = words();
  memory[at] = bytes(index);
  memory[at + 1] = unsigned(checkPoint(point).row);
  memory[at + 2] = bytes(point.column);
}
