// A CodeMirror extension that keeps a tree in step with the document, colours what is in view, and marks syntax errors.

import { linter } from "@codemirror/lint";
import { Decoration, ViewPlugin } from "@codemirror/view";
import { Edit, Highlighter, Parser, diagnose } from "treewright/extras";

export function syntax(language, queries) {
  const parser = new Parser().setLanguage(language);
  // Unfinished code then keeps its colours.
  parser.repair = true;
  const highlighter = new Highlighter(language, queries);

  class Syntax {
    constructor(view) {
      this.tree = parser.parse(view.state.doc.toString());
      this.colour(view);
    }

    update({ view, changes, startState, state, docChanged, viewportChanged }) {
      if (docChanged) {
        editsOf(changes, startState.doc).forEach((edit) => this.tree.edit(edit));
        this.tree = parser.parse(state.doc.toString(), this.tree);
      }
      if (docChanged || viewportChanged) this.colour(view);
    }

    colour({ viewport }) {
      const spans = highlighter.spans(this.tree, { startIndex: viewport.from, endIndex: viewport.to });
      const mark = ({ name, startIndex, endIndex }) =>
        Decoration.mark({ class: name.replaceAll(".", " ") }).range(startIndex, endIndex);
      this.marks = Decoration.set(spans.filter((span) => span.endIndex > span.startIndex).map(mark), true);
    }
  }

  const plugin = ViewPlugin.fromClass(Syntax, { decorations: (it) => it.marks });
  return [
    plugin,
    linter((view) => diagnose(view.plugin(plugin).tree).map((it) => toLint(it, view.state.doc)), { delay: 200 }),
  ];
}

/** From the last, so that the places of each are still those of the old document. */
function editsOf(changes, doc) {
  const pointAt = (index) => ({ row: doc.lineAt(index).number - 1, column: index - doc.lineAt(index).from });
  const edits = [];
  changes.iterChanges((startIndex, oldEndIndex, _from, _to, inserted) => {
    const startPosition = pointAt(startIndex);
    const column = inserted.line(inserted.lines).length + (inserted.lines === 1 ? startPosition.column : 0);
    const newEnd = {
      newEndIndex: startIndex + inserted.length,
      newEndPosition: { row: startPosition.row + inserted.lines - 1, column },
    };
    edits.unshift(
      new Edit({ startIndex, startPosition, oldEndIndex, oldEndPosition: pointAt(oldEndIndex), ...newEnd }),
    );
  });
  return edits;
}

function toLint({ message, range, repairs }, doc) {
  const actions = repairs.map(({ message, edits }) => ({
    name: message,
    apply(view) {
      const changes = edits.map(({ range, text }) => ({ from: range.startIndex, to: range.endIndex, insert: text }));
      // The places are those of the text that was diagnosed.
      if (view.state.doc === doc) view.dispatch({ changes });
    },
  }));
  return { from: range.startIndex, to: range.endIndex, severity: "error", message, actions };
}
