// Undo and redo. A browser forgets a field's own history whenever a script sets its text.
//
// An edit has its `start`, and the `removed` and `inserted` texts. A step, which is what one undo
// takes back, has its `edits`, and may have an `onReverse()` to call each time that happens.

/** The values of `InputEvent.inputType` that make one step of a run of edits. */
const TYPING = new Set(['insertText', 'insertCompositionText', 'deleteContentBackward', 'deleteContentForward']);

const reverse = ({ start, removed, inserted }) => ({ start, removed: inserted, inserted: removed });

export class History {
  #done = [];
  #undone = [];

  get isEmpty() {
    return this.#done.length + this.#undone.length === 0;
  }

  add(edit, { inputType, onReverse } = {}) {
    const step = this.#done.at(-1);
    const last = step?.edits.at(-1);
    const goesOn = TYPING.has(inputType) && step?.inputType === inputType && this.#undone.length === 0
      && edit.start <= last.start + last.inserted.length && last.start <= edit.start + edit.removed.length;
    if (goesOn) step.edits.push(edit);
    else this.#done.push({ edits: [edit], inputType, onReverse });
    this.#undone = [];
  }

  /** Gives the step that takes back the last, if there is one. */
  undo() {
    return this.#move(this.#done, this.#undone);
  }

  redo() {
    return this.#move(this.#undone, this.#done);
  }

  #move(from, to) {
    const step = from.pop();
    if (!step) return null;
    to.push({ edits: step.edits.map(reverse).reverse(), onReverse: step.onReverse });
    return to.at(-1);
  }
}
