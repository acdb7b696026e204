// Times each call of the API in a loop, once the engine has optimised it.

import { preorder, seeded } from "../test/answers.js";
import { querySource } from "../test/grammars.js";

/** Each is run for a sample of nodes `n`, with a cursor `c` on it, its indexes `a` and `b`, and its points `p` and `q`. */
const ON_NODES = `n.id; n.startIndex; n.startPosition; n.typeId; n.grammarId; n.type; n.grammarType; n.isNamed; n.isExtra
  n.isError; n.isMissing; n.hasChanges; n.hasError; n.endIndex; n.endPosition; n.text; n.parseState; n.nextParseState
  n.equals(root); n.child(0); n.namedChild(0); n.childForFieldId(1); n.childForFieldName("name"); n.fieldNameForChild(0)
  n.fieldNameForNamedChild(0); n.childrenForFieldName("name"); n.childrenForFieldId(1); n.firstChildForIndex(a)
  n.firstNamedChildForIndex(a); n.childCount; n.namedChildCount; n.firstChild; n.firstNamedChild; n.lastChild
  n.lastNamedChild; n.parent.startPosition; n.parent.children; n.parent.namedChildren; n.children; n.descendantsOfType("identifier"); n.nextSibling
  n.previousSibling; n.nextNamedSibling; n.previousNamedSibling; n.descendantCount; n.parent; root.childWithDescendant(n)
  root.descendantForIndex(a, b); root.namedDescendantForIndex(a, b); root.descendantForPosition(p, q); n.toString()
  root.namedDescendantForPosition(p, q); n.walk().delete(); c.copy().delete(); c.currentNode; c.currentFieldId
  c.currentFieldName; c.currentDepth; c.currentDescendantIndex; c.nodeType; c.nodeTypeId; c.nodeStateId; c.nodeId
  c.nodeIsNamed; c.nodeIsMissing; c.nodeText; c.startPosition; c.endPosition; c.startIndex; c.endIndex; spare.reset(n)
  c.gotoFirstChild() && c.gotoParent(); c.gotoLastChild() && c.gotoParent(); c.gotoNextSibling() && c.gotoPreviousSibling()
  whole.gotoDescendant(index); c.gotoFirstChildForIndex(a) && c.gotoParent(); spare.resetTo(c); query.captures(n)
  c.gotoFirstChildForPosition(p) && c.gotoParent(); query.matches(n); query.captures(root, { startIndex: a, endIndex: a + 99 })`;

const OTHERS = `new api.Parser().setLanguage(language).delete(); parser.parse("").delete(); parser.parse("x = 1").delete()
  parser.parse(text).delete(); parser.parse(read).delete(); parser.parse(text, tree).delete(); parser.reset()
  parser.getIncludedRanges(); parser.setLogger(null); parser.getLogger(); parser.setLanguage(language); language.name
  language.abiVersion; language.metadata; language.fieldCount; language.stateCount; language.fieldIdForName("name")
  language.fieldNameForId(1); language.idForNodeType("comment", true); language.nodeTypeCount; language.nodeTypeForId(5)
  language.nodeTypeIsNamed(5); language.nodeTypeIsVisible(5); language.supertypes; language.subtypes(supertype)
  language.nextState(1, 1); language.lookaheadIterator(1).delete(); ahead.resetState(1) && [...ahead]; ahead.currentType
  tree.copy().delete(); tree.rootNode; tree.rootNodeWithOffset(1, point); edited.edit(edit); moved.edit(edit)
  tree.walk().delete(); tree.getChangedRanges(tree); tree.getIncludedRanges(); root.descendantsOfType("identifier")
  new api.Edit(edit); edit.editPoint(point, 1); new api.Query(language, "(comment) @c").delete(); query.patternCount()
  query.predicatesForPattern(0); query.didExceedMatchLimit(); query.startIndexForPattern(0); query.endIndexForPattern(0)
  query.captureIndexForName("string"); query.isPatternRooted(0); query.isPatternNonLocal(0); other.disablePattern(0)
  query.isPatternGuaranteedAtStep(1); other.disableCapture("comment")`;

const SAMPLE = 500;

function variables({ api, name, language, parser, texts }) {
  const text = texts.reduce((a, b) => (Math.abs(b.length - 30_000) < Math.abs(a.length - 30_000) ? b : a));
  const tree = parser.parse(text);
  const [root, whole, choose, point] = [tree.rootNode, tree.walk(), seeded(1), { row: 0, column: 9 }];
  const nodes = preorder(root);
  const sample = Array.from({ length: SAMPLE }, () => {
    const index = 1 + choose(nodes.length - 1);
    const n = nodes[index];
    whole.gotoDescendant(index);
    return { n, index, c: whole.copy(), a: n.startIndex, b: n.endIndex, p: n.startPosition, q: n.endPosition };
  });
  const [query, other] = [0, 1].map(() => new api.Query(language, querySource(name)));
  const places = { startPosition: point, oldEndPosition: point, newEndPosition: point };
  const edit = new api.Edit({ startIndex: 9, oldEndIndex: 9, newEndIndex: 9, ...places });
  const spares = {
    spare: tree.walk(),
    edited: tree.copy(),
    moved: tree.rootNode,
    ahead: language.lookaheadIterator(1),
  };
  const [read, supertype] = [(index) => text.slice(index, index + 100), language.supertypes[0] ?? 0];
  return {
    api,
    language,
    parser,
    text,
    read,
    tree,
    root,
    whole,
    point,
    sample,
    query,
    other,
    edit,
    supertype,
    ...spares,
  };
}

/** The least nanoseconds for each call on each side. The sides take turns often, since a machine's speed drifts. */
export function timeCalls(sides) {
  const scopes = sides.map(variables);
  const times = new Map();
  for (const [calls, each, count] of [
    [ON_NODES, "for (const { n, c, a, b, p, q, index } of sample)", SAMPLE],
    [OTHERS, "", 1],
  ]) {
    for (const call of calls.split(/; |\n */)) {
      // The comment keeps the engine from sharing one compiled loop between the sides.
      const body = (side) => `/* ${side} */ const start = performance.now();
        while (rounds--) ${each} globalThis.result = ${call};
        return performance.now() - start;`;
      const loops = scopes.map((scope, side) =>
        Function(`{ ${Object.keys(scope)} }`, "rounds", body(side)).bind(null, scope),
      );
      let rounds = 1;
      while (loops[0](rounds) < 2) rounds *= 2;
      const all = Array.from({ length: 25 }, () => loops.map((loop) => loop(rounds)));
      times.set(
        call,
        loops.map((_, side) => (1e6 * Math.min(...all.map((pair) => pair[side]))) / rounds / count),
      );
    }
  }
  return times;
}
