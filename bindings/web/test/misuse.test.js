// Bad files, deleted objects, callbacks that misbehave, and memory.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { test } from "node:test";

import { preorder, seeded, shape } from "./answers.js";
import { MODULES, publishedWasm, samples } from "./grammars.js";
import { ours, parserFor } from "./support.js";

const { Language, Parser, Query } = ours;
const parser = await parserFor("javascript");
const js = parser.language;
const TEXT = "function f(a) { return [a, 'b']; }\n".repeat(300);
const fail = () => {
  throw new RangeError("mine");
};

test("a file that is no grammar says what it is not", async () => {
  await assert.rejects(Language.load("absent.wasm"), /absent\.wasm/);
  await assert.rejects(Language.load(import.meta.filename), /misuse\.test\.js: it is not a Wasm module/);
  await assert.rejects(Language.load(fs.readFileSync(publishedWasm("json")).subarray(0, 999)), /not a Wasm module/);
  await assert.rejects(Language.load(path.join(MODULES, "web-tree-sitter/web-tree-sitter.wasm")), /it is no grammar/);
});

test("a grammar comes from a path, a URL, bytes or a compiled module", async () => {
  const file = path.resolve(publishedWasm("json"));
  const bytes = fs.readFileSync(file);
  const loaded = await Promise.all([file, new URL(`file://${file}`), bytes].map((input) => Language.load(input)));
  for (const language of [...loaded, Language.loadSync(new WebAssembly.Module(bytes))]) {
    assert.equal(new Parser().setLanguage(language).parse("[1]").rootNode.toString(), "(document (array (number)))");
  }
});

test("CommonJS has a runtime of its own, which says when it is not started or is given another file", async () => {
  const other = createRequire(import.meta.url)("../dist/treewright.cjs");
  assert.throws(() => new other.Parser(), /before calling `init\(\)`/);
  const locateFile = () => path.join(MODULES, "web-tree-sitter/web-tree-sitter.wasm");
  await assert.rejects(other.Parser.init({ locateFile }), /not this package's treewright\.wasm/);
  await other.Parser.init();
  assert.equal((await parserFor("json", other)).parse("1").rootNode.toString(), "(document (number))");
  assert.throws(() => new other.Parser().setLanguage(js), /must be a Language/);
});

test("using a deleted object throws, and deleting it again does not", () => {
  const [tree, query, own, ahead] = [
    parser.parse(TEXT),
    new Query(js, "(_) @a"),
    new Parser(),
    js.lookaheadIterator(1),
  ];
  const [root, cursor, live] = [tree.rootNode, tree.walk(), parser.parse("a")];
  void root.children;
  for (const it of [tree, query, own, ahead, cursor]) [it.delete(), it.delete()];
  for (const name of [
    "type",
    "children",
    "namedChildren",
    "endIndex",
    "parent",
    "text",
    "startPosition",
    "childCount",
  ]) {
    assert.throws(() => root[name], /Tree has been deleted/, name);
  }
  const calls = [
    () => tree.rootNode,
    () => parser.parse("a", tree),
    () => live.getChangedRanges(tree),
    () => query.matches(live.rootNode),
    () => new Query(js, "(_) @a").matches(root),
    () => own.parse("a"),
    () => cursor.gotoParent(),
    () => live.walk().resetTo(cursor),
    () => [...ahead],
  ];
  for (const call of calls) assert.throws(call, /has been deleted/, String(call));
});

test("a callback's exception reaches the caller, and leaves the parser fresh", () => {
  const calls = [
    () => parser.parse((index) => (index > 999 ? fail() : TEXT.slice(index, index + 99))),
    () => parser.parse(TEXT, null, { progressCallback: fail }),
    () => parser.setLogger(fail).parse(TEXT),
    () => new Query(js, "(_) @a").captures(parser.parse(TEXT).rootNode, { progressCallback: fail }),
  ];
  for (const call of calls) {
    assert.throws(call, { name: "RangeError", message: "mine" });
    assert.equal(
      parser.setLogger(null).parse("a").rootNode.toString(),
      "(program (expression_statement (identifier)))",
    );
  }
});

test("a callback may use other objects and delete its trees, but may not touch its parser", () => {
  const [old, other] = [parser.parse(TEXT), new Parser().setLanguage(js)];
  const expected = shape(old);
  const tree = parser.parse((index) => {
    old.delete();
    other.parse("b(c)").delete();
    for (const call of [() => parser.parse("a"), () => parser.delete(), () => parser.reset()])
      assert.throws(call, /in use/);
    return TEXT.slice(index, index + 500);
  }, old);
  assert.deepEqual(shape(tree), expected);
  const query = new Query(js, '((identifier) @a (#eq? @a "f"))');
  const progressCallback = () => assert.throws(() => query.disablePattern(0), /while it runs/);
  assert.equal(
    query.captures(parser.parse((index) => (other.parse("a").rootNode.toString(), TEXT.slice(index))).rootNode, {
      progressCallback,
    }).length,
    300,
  );
});

test("a surrogate pair may be split between pieces", () => {
  const text = `let 𝒳 = '${"😀".repeat(20000)}'`;
  assert.deepEqual(shape(parser.parse((index) => text.slice(index, index + 101))), shape(parser.parse(text)));
  assert.equal(parser.parse(text).rootNode.hasError, false);
});

test("a callback is told the point of each piece of a node's text", () => {
  assert.equal(
    parser.parse((_, { row, column }) => ["a(\n", "b)\n"][row]?.slice(column, column + 2)).rootNode.text,
    "a(\nb)\n",
  );
});

test("ranges that overlap are refused", () => {
  const point = { row: 0, column: 0 };
  const range = { startIndex: 0, endIndex: 2, startPosition: point, endPosition: point };
  assert.throws(() => parser.parse("abc", null, { includedRanges: [range, range] }), /must not overlap/);
});

test("senseless edits leave old nodes usable", () => {
  const choose = seeded(1);
  const number = () => [0, 5, choose(TEXT.length), -1, Infinity][choose(5)];
  const point = () => ({ row: number(), column: number() });
  const query = new Query(js, "(identifier) @i");
  for (let round = 0; round < 30; round++) {
    const tree = parser.parse(TEXT);
    const nodes = preorder(tree.rootNode).filter(() => choose(300) === 0);
    const types = nodes.map((node) => node.type);
    for (let count = 0; count < 4; count++) {
      const indexes = { startIndex: number(), oldEndIndex: number(), newEndIndex: number() };
      const edit = { ...indexes, startPosition: point(), oldEndPosition: point(), newEndPosition: point() };
      tree.edit(edit);
      nodes[choose(nodes.length)].edit(edit);
      for (const node of nodes)
        void [node.parent?.children, node.nextSibling?.text, node.endPosition, query.matches(node)];
    }
    assert.deepEqual(
      nodes.map((node) => node.type),
      types,
    );
    assert.ok(parser.parse(TEXT, tree));
  }
});

test("nodes stay right when the memory grows, and nothing recurses on depth", async () => {
  const tree = parser.parse(TEXT);
  const expected = shape(parser.parse(TEXT));
  const deep = (await parserFor("json")).parse("[".repeat(300_000) + "]".repeat(300_000));
  assert.equal(deep.rootNode.descendantsOfType("array").length, 300_000);
  assert.deepEqual(shape(tree), expected);
});

test("50,000 parses with no delete leave the memory level", (t) => {
  const text = samples("javascript").find((it) => it.length > 2000 && it.length < 4000);
  const script = `
    import fs from "node:fs";
    import { Language, Parser } from ${JSON.stringify(import.meta.resolve("../dist/treewright.js"))};
    await Parser.init();
    const parser = new Parser().setLanguage(await Language.load(process.argv[1]));
    const [text, peaks] = [fs.readFileSync(0, "utf8"), [0, 0, 0, 0, 0]];
    for (let count = 0; count < 50_000; count++) {
      parser.parse(text).rootNode.type;
      await new Promise(setImmediate);
      if (count % 100 === 0) peaks[Math.floor(count / 10_000)] = Math.max(peaks[Math.floor(count / 10_000)], process.memoryUsage.rss());
    }
    console.log(JSON.stringify(peaks.map((bytes) => Math.round(bytes / 2 ** 20))));`;
  const peaks = JSON.parse(
    execFileSync(process.execPath, ["--input-type=module", "-e", script, publishedWasm("javascript")], { input: text }),
  );
  t.diagnostic(`peaks in MiB: ${peaks}`);
  // Unfreed, each 10,000 of these trees would add about 85 MiB.
  assert.ok(peaks[4] - peaks[1] < 100, String(peaks));
});
