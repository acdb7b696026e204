// The same odd calls in both packages. The value must be the same, or else the error's name.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { MODULES } from "./grammars.js";
import { ours, parserFor, stock } from "./support.js";

const TEXT = "f(a, b, '😀'); g(); // x\nlet é = b";
const RUN = '(arguments ((identifier) @x ","?)* ';
const at = (row, column) => ({ row, column });
const span = (start, end) => ({
  startIndex: start,
  endIndex: end,
  startPosition: at(0, start),
  endPosition: at(0, end),
});
const EDIT = {
  startIndex: 2,
  oldEndIndex: 5,
  newEndIndex: 3,
  startPosition: at(0, 2),
  oldEndPosition: at(0, 5),
  newEndPosition: at(1, 0),
};

const CASES = [
  ({ js }) => [
    js.types,
    js.fields,
    js.nodeTypeCount,
    js.fieldCount,
    js.stateCount,
    js.metadata,
    js.name,
    js.abiVersion,
  ],
  ({ js }) => [js.supertypes, js.supertypes.map((id) => js.subtypes(id)), js.subtypes(1), js.nextState(1, 1)],
  ({ js }) => [0, 5, 140, 9999, 65535].map((id) => js.nodeTypeForId(id)),
  ({ js }) => [0, 5, 140, 65535].map((id) => [js.nodeTypeIsNamed(id), js.nodeTypeIsVisible(id), js.fieldNameForId(id)]),
  ({ js }) =>
    ["z", "ERROR", "name", "class"].map((it) => [
      js.idForNodeType(it, true),
      js.idForNodeType(it, false),
      js.fieldIdForName(it),
    ]),
  ({ json }) => [json.name, json.metadata, json.supertypes, json.abiVersion],
  ({ api }) => [api.LANGUAGE_VERSION, api.MIN_COMPATIBLE_VERSION, api.CaptureQuantifier],
  ({ js, json }) => {
    const ahead = js.lookaheadIterator(1);
    const first = [ahead.currentTypeId, ahead.currentType, ahead[Symbol.iterator]().next(), ahead.currentTypeId];
    return [
      first,
      [...ahead],
      ahead.currentType,
      ahead.resetState(60000),
      ahead.reset(json, 1),
      [...ahead],
      js.lookaheadIterator(60000),
    ];
  },
  ({ root }) => [
    root.child(-1),
    root.child(99),
    root.fieldNameForChild(99),
    root.childForFieldName("z"),
    root.childrenForFieldId(0),
  ],
  ({ root, tree }) => [root.children === root.children, root.equals(tree.rootNode), root.equals(tree.copy().rootNode)],
  ({ root }) => [
    root.descendantForIndex(5, 1),
    root.descendantForIndex(5, -1),
    root.descendantsOfType("identifier", at(0, 5)),
  ],
  ({ root }) => [root.descendantForIndex(0).parseState, root.descendantForIndex(0).nextParseState, root.hasChanges],
  ({ root }) => root.descendantForIndex("a"),
  ({ root }) => root.descendantForPosition(1),
  ({ root }) => {
    const [cursor, other] = [root.walk(), root.child(1).walk()];
    const moves = [
      cursor.gotoFirstChildForIndex(99),
      cursor.gotoFirstChildForPosition(at(0, 22)),
      cursor.gotoPreviousSibling(),
    ];
    other.resetTo(cursor.copy());
    cursor.reset(root.descendantForIndex(9));
    return [
      moves,
      other.currentNode,
      cursor.nodeText,
      cursor.nodeStateId,
      cursor.nodeId === cursor.currentNode.id,
      cursor.gotoParent(),
    ];
  },
  ({ api, root, tree }) => {
    const [node, edit] = [root.child(1), new api.Edit(EDIT)];
    tree.edit(edit);
    const before = [node.startIndex, node.startPosition, tree.rootNode.children, tree.rootNode.hasChanges];
    node.edit(edit);
    return [before, node, node.startPosition, node.children, node.equals(tree.rootNode.child(1))];
  },
  ({ api }) =>
    [1, 2, 3, 5, 9].map((index) => [
      new api.Edit(EDIT).editPoint(at(0, index), index),
      new api.Edit(EDIT).editRange(span(index, 9)),
    ]),
  ({ parser }) => {
    const old = parser.parse("a; b; c");
    old.edit({
      ...EDIT,
      startIndex: 3,
      oldEndIndex: 4,
      newEndIndex: 4,
      startPosition: at(0, 3),
      oldEndPosition: at(0, 4),
      newEndPosition: at(0, 4),
    });
    return old.getChangedRanges(parser.parse("a; 1; c", old));
  },
  ({ parser, tree }) => {
    const part = parser.parse(TEXT, null, { includedRanges: [span(2, 3), span(15, 19)] });
    return [
      tree.getIncludedRanges(),
      part.getIncludedRanges(),
      parser.getIncludedRanges(),
      part.rootNode.children,
      parser.parse(TEXT).rootNode,
    ];
  },
  ({ parser }) =>
    [1, 2, 99].map((size) =>
      parser
        .parse((index) => TEXT.replace("😀", "é").slice(index, index + size))
        .rootNode.children.map((it) => it.text),
    ),
  ({ parser }) => parser.parse((_, { row, column }) => ["a(\n", "b)\n"][row]?.slice(column)).rootNode.children,
  ({ parser }) => parser.parse("'\ud800" + "x".repeat(99) + "'; \ufeffa").rootNode.children,
  ({ parser }) => parser.parse("\ufeffa;\r\nb").rootNode.children.map((it) => [it, it.startPosition]),
  ({ parser }) => [
    parser.parse("a;".repeat(999), null, { progressCallback: () => true }),
    parser.parse("a;".repeat(999)).rootNode.childCount,
  ],
  ({ parser }) => {
    const kinds = new Set();
    const logger = (message, isLex) => kinds.add(typeof message + isLex);
    parser.setLogger(logger).parse("a");
    return [[...kinds].sort(), parser.getLogger() === logger, parser.setLogger(false).getLogger()];
  },
  ({ api }) => [new api.Parser().language, new api.Parser().parse("a"), new api.Parser().setLanguage(null).language],
  ({ api, parser, json }) => parser.parse("1", new api.Parser().setLanguage(json).parse("1")),
  ({ parser }) => parser.parse("a;".repeat(999), null, { progressCallback: (state) => state }).rootNode,
  ({ root, tree }) => [root.childWithDescendant(tree.copy().rootNode.descendantForIndex(16)), root.constructor.name],
  ({ parser }) => parser.setLogger(true),
  ({ parser }) => parser.parse(1),
  ({ tree }) => tree.getChangedRanges({}),
  ({ api }) => new api.Tree(),
  ({ query }) => {
    const it = query("; é\n((program) @a (#set! a) (#set! b c) (#is? d) (#is-not? e f) (#foo! @a x)) (number)* @b");
    const { captureNames, captureQuantifiers, predicates, setProperties, assertedProperties, refutedProperties } = it;
    const patterns = [0, 1].map((i) => [
      it.startIndexForPattern(i),
      it.endIndexForPattern(i),
      it.isPatternRooted(i),
      it.isPatternNonLocal(i),
    ]);
    return [
      captureNames,
      captureQuantifiers,
      predicates,
      setProperties,
      assertedProperties,
      refutedProperties,
      patterns,
      it.patternCount(),
    ];
  },
  ({ query }) => {
    const source = "; ééé\n(pair key: (_) (_)) (class_declaration (identifier) (class_body))";
    return Array.from(source, (_, index) => query(source).isPatternGuaranteedAtStep(index));
  },
  ({ query, root }) => {
    const it = query("((program) @a (#set! a) (#is? b)) (string) @b @c (comment) @d");
    it.disableCapture("c");
    it.disablePattern(2);
    return [
      it.matches(root),
      it.captures(root),
      it.didExceedMatchLimit(),
      it.captureIndexForName("z"),
      it.predicatesForPattern(9),
    ];
  },
  ({ query }) => query("(program)").startIndexForPattern(1),
  ({ query }) => query("(program)").disablePattern(1),
  ...[
    "eq",
    "not-eq",
    "any-eq",
    "any-not-eq",
    "match",
    "not-match",
    "any-match",
    "any-not-match",
    "any-of",
    "not-any-of",
  ].flatMap((name) =>
    ["a", "z", "@x", "@y", "a b", ""].map((rest) =>
      named(`#${name}? ${rest}`, ({ query, root }) =>
        query(`${RUN} (string)? @y (#${name}? @x ${rest}))`).matches(root),
      ),
    ),
  ),
  ...["#eq? a b", "#set!", "#set! @a b", "#is? a b c", '#match? @a "("', '#match? @a "(?<=e)t"'].map((it) =>
    named(it, ({ query, root }) => query(`((program) @a (${it}))`).captures(root)),
  ),
  ...[
    { startIndex: 5, endIndex: 16 },
    { startIndex: 5 },
    { startIndex: 5, endIndex: 1 },
    { startPosition: at(0, 5), endPosition: at(0, 16) },
    { startPosition: at(1, 5), endPosition: at(0, 16) },
    { startContainingIndex: 1, endContainingIndex: 16 },
    { startContainingPosition: at(0, 5), endContainingPosition: at(1, 0) },
    { maxStartDepth: 2 },
    { matchLimit: 0 },
    { startIndex: null, endPosition: null },
    { matchLimit: "a" },
  ].map((it) =>
    named(JSON.stringify(it), ({ query, root }) => query("(identifier) @i (call_expression) @c").captures(root, it)),
  ),
  ...[
    "; é\n(z)",
    "(program z: (_))",
    "((program) (#eq? @abc b))",
    "(program",
    "(program)) (a\nb",
    "(number (number))",
  ].map((source) =>
    named(source, ({ query }) => {
      try {
        query(source);
      } catch (error) {
        return [error.message, { ...error }];
      }
    }),
  ),
];

function named(name, run) {
  return Object.assign(run, { toString: () => name });
}

const sides = await Promise.all(
  [stock, ours].map(async (api) => ({
    api,
    js: (await parserFor("javascript", api)).language,
    json: (await parserFor("json", api)).language,
  })),
);

function outcome({ api, js, json }, run) {
  const parser = new api.Parser().setLanguage(js);
  const tree = parser.parse(TEXT);
  const plain = (_, it) => (it instanceof api.Node ? `${it.type}@${it.startIndex}-${it.endIndex}` : it);
  try {
    const query = (source) => new api.Query(js, source);
    return JSON.parse(JSON.stringify(run({ api, js, json, parser, tree, root: tree.rootNode, query }), plain));
  } catch (error) {
    return error.name;
  }
}

for (const run of CASES) {
  test(String(run).replace(/\s+/g, " ").slice(0, 120), () =>
    assert.deepEqual(outcome(sides[1], run), outcome(sides[0], run)),
  );
}

test("it has every member of stock's classes", () => {
  const declared = fs.readFileSync(path.join(MODULES, "web-tree-sitter/web-tree-sitter.d.ts"), "utf8");
  for (const [name, value] of Object.entries(stock)) {
    const own = ours[name];
    assert.equal(typeof own, typeof value, name);
    const instance = name === "Language" ? sides[1].js : own.prototype;
    const members = Object.getOwnPropertyNames(value.prototype ?? {}).filter((member) =>
      declared.includes(`${member}(`),
    );
    for (const member of members) assert.ok(member in instance, `${name}.${member}`);
  }
});
