// Asks a package everything about a text, in Node or in a browser, and compares the answers of two.

const point = (text, index) => {
  const before = text.slice(0, index);
  return { row: before.split("\n").length - 1, column: index - before.lastIndexOf("\n") - 1 };
};

export function replace(api, text, startIndex, oldEndIndex, inserted) {
  const changed = text.slice(0, startIndex) + inserted + text.slice(oldEndIndex);
  const newEndIndex = startIndex + inserted.length;
  const [startPosition, oldEndPosition] = [point(text, startIndex), point(text, oldEndIndex)];
  const fields = { startIndex, oldEndIndex, newEndIndex, startPosition, oldEndPosition };
  return [changed, new api.Edit({ ...fields, newEndPosition: point(changed, newEndIndex) })];
}

/** Numbers below a limit, the same on each run. */
export function seeded(state) {
  return (limit) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * limit);
}

export function preorder(root) {
  const nodes = [];
  for (const pending = [root]; pending.length > 0;) {
    nodes.push(pending.pop());
    for (const child of nodes.at(-1).children.toReversed()) pending.push(child);
  }
  return nodes;
}

const brief = (node) => (node ? `${node.type}@${node.startIndex}-${node.endIndex}` : node);
export const shape = (tree) => preorder(tree.rootNode).map((it) => [brief(it), it.startPosition, it.endPosition]);

const VALUES = `typeId grammarId isNamed isExtra isError isMissing hasError startPosition endPosition
  childCount namedChildCount descendantCount`.split(/\s+/);
const NODES = "parent firstChild lastChild firstNamedChild lastNamedChild".split(" ");
const CURSOR = `currentFieldId currentFieldName currentDepth currentDescendantIndex nodeType nodeTypeId nodeIsNamed
  nodeIsMissing startIndex endIndex startPosition endPosition`.split(/\s+/);
const MOVES = ["FirstChild", "LastChild", "NextSibling", "NextSibling", "Parent"];

// An answer is a label and a value. Where compatibility.md or web.md says that Tree-sitter can be wrong, a third item is what
// a walk of the tree gives.

function* nodeAnswers(root, node, fields) {
  const { children, startIndex, endIndex, startPosition, endPosition, parent } = node;
  const say = (name, ...values) => [`${name} of ${brief(node)}`, ...values];
  yield say("values", [...VALUES.map((name) => node[name]), ...NODES.map((name) => brief(node[name]))]);
  yield say("grammarType", node.grammarType, node.tree.language.nodeTypeForId(node.grammarId));
  yield say("namedChildren", node.namedChildren.map(brief));
  if (node.descendantCount < 50) yield say("text", [node.text, node.isNamed && node.toString()]);
  for (let index = 0; index <= Math.min(children.length, 5); index++) {
    yield say("child", [brief(node.child(index)), node.fieldNameForChild(index)]);
    yield say("namedChild", [brief(node.namedChild(index)), node.fieldNameForNamedChild(index)]);
  }
  for (const name of children.length > 0 ? fields : []) {
    const all = node.childrenForFieldName(name).map(brief);
    yield say(`childrenForFieldName ${name}`, all);
    yield say(`childForFieldName ${name}`, brief(node.childForFieldName(name)), all[0] ?? null);
  }
  const middle = (startIndex + endIndex) >> 1;
  const after = children.filter((child) => child.endIndex > middle);
  yield say("firstChildForIndex", brief(node.firstChildForIndex(middle)), brief(after[0] ?? null));
  yield say(
    "firstNamedChildForIndex",
    brief(node.firstNamedChildForIndex(middle)),
    brief(after.find((it) => it.isNamed) ?? null),
  );
  if (parent) {
    const siblings = parent.children;
    const at = siblings.findIndex((sibling) => sibling.equals(node));
    const [earlier, later] = [siblings.slice(0, at), siblings.slice(at + 1).filter((it) => it.endIndex > endIndex)];
    yield say("previousSibling", brief(node.previousSibling), brief(earlier.at(-1) ?? null));
    yield say(
      "previousNamedSibling",
      brief(node.previousNamedSibling),
      brief(earlier.findLast((it) => it.isNamed) ?? null),
    );
    yield say("nextSibling", brief(node.nextSibling), brief(later[0] ?? null));
    yield say("nextNamedSibling", brief(node.nextNamedSibling), brief(later.find((it) => it.isNamed) ?? null));
    yield say("childWithDescendant", brief(root.childWithDescendant(node)));
  }
  yield say(
    "descendantForIndex",
    [root.descendantForIndex(startIndex, endIndex), root.namedDescendantForIndex(middle)].map(brief),
  );
  const covering = [
    root.descendantForPosition(startPosition),
    root.namedDescendantForPosition(startPosition, endPosition),
  ];
  yield say("descendantForPosition", covering.map(brief));
}

function* treeAnswers(tree, text, query, choose, nodeCount) {
  const root = tree.rootNode;
  yield Object.assign(["the tree", shape(tree)], { root, text });
  const nodes = preorder(root);
  const pick = () => nodes[choose(nodes.length)];
  const fields = tree.language.fields.slice(1);
  for (let count = 0; count < Math.min(nodeCount, nodes.length); count++) yield* nodeAnswers(root, pick(), fields);

  const [from, to] = [pick(), pick()].sort((a, b) => a.startIndex - b.startIndex);
  const types = [from.type, to.type, "ERROR"];
  yield ["descendantsOfType", root.descendantsOfType(types).map(brief)];
  yield ["descendantsOfType in a range", root.descendantsOfType(types, from.startPosition, to.endPosition).map(brief)];
  yield [
    "rootNodeWithOffset",
    tree.rootNodeWithOffset(3, { row: 1, column: 2 }).children.map((it) => [brief(it), it.startPosition]),
  ];

  const cursor = tree.walk();
  for (let step = 0; step < nodeCount; step++) {
    const moved =
      step % 20 ? cursor[`goto${MOVES[choose(MOVES.length)]}`]() : cursor.gotoDescendant(choose(nodes.length));
    yield ["a cursor", [moved, brief(cursor.currentNode), ...CURSOR.map((name) => cursor[name])]];
  }
  cursor.delete();

  const described = (match) => [
    match.patternIndex,
    match.captures.map((it) => it.name + brief(it.node)),
    match.setProperties,
  ];
  const matches = query.matches(root);
  yield ["matches", matches.map(described)];
  const range = { startIndex: from.startIndex, endIndex: to.endIndex };
  yield ["matches in a range", query.matches(root, range).map(described)];
  // Their order at one index is free. Tree-sitter also gives captures that belong to no match.
  const flat = (captures) =>
    [...new Set(captures.map((it) => `${it.patternIndex} ${it.name} ${brief(it.node)}`))].sort();
  yield ["captures", flat(query.captures(root)), flat(matches.flatMap((match) => match.captures))];
}

/** All answers for a text, and then for it after each of some edits. */
export function* answers(api, language, text, querySource, { isStock = false, nodeCount = 100, editCount = 2 } = {}) {
  const [parser, query, choose] = [
    new api.Parser().setLanguage(language),
    new api.Query(language, querySource),
    seeded(text.length),
  ];
  let tree = parser.parse(text);
  yield* treeAnswers(tree, text, query, choose, nodeCount);
  for (let count = 0; count < editCount; count++) {
    // Most of these edits leave the text valid.
    const leaves = preorder(tree.rootNode).filter(
      (node) => node.childCount === 0 && /comment|string|text|content/.test(node.type),
    );
    const start = count % 2 === 0 && leaves.length > 0 ? leaves[choose(leaves.length)].endIndex : choose(text.length);
    let edit;
    [text, edit] = replace(api, text, start, Math.min(text.length, start + (count % 2)), count % 2 ? "x" : "😀é");
    tree.edit(edit);
    const old = tree;
    const reparsed = parser.parse(text, old);
    // Tree-sitter's reparse of a broken text may differ from its fresh parse, and ours never does.
    tree = isStock ? (reparsed.delete(), parser.parse(text)) : reparsed;
    old.delete();
    yield* treeAnswers(tree, text, query, choose, nodeCount / 4);
  }
  [tree, query, parser].forEach((it) => it.delete());
}

/** How many answers were compared. It throws at the first that differs, unless that is a tree which `isRight` accepts. */
export function compare(stock, ours, isRight = () => false) {
  let count = 0;
  for (const [label, ...allowed] of stock) {
    const answer = ours.next().value;
    const actual = JSON.stringify(answer[1]);
    const [expected, fromWalk] = allowed.map((value) => JSON.stringify(value));
    if (actual !== expected && actual !== fromWalk) {
      if (answer.root?.hasError && isRight(answer.root, answer.text)) return count;
      const at = Math.max(0, [...actual].findIndex((character, index) => character !== expected[index]) - 150);
      throw new Error(`${label}:\n  stock: ${expected.slice(at, at + 400)}\n  ours:  ${actual.slice(at, at + 400)}`);
    }
    count++;
  }
  if (!ours.next().done) throw new Error("There are more of our answers");
  return count;
}
