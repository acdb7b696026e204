import assert from "node:assert/strict";
import { test } from "node:test";

import * as extras from "../dist/extras.js";
import { querySource } from "./grammars.js";
import { parserFor } from "./support.js";

const { Highlighter, diagnose } = extras;
await extras.Parser.init();
const [json, js, html] = await Promise.all(["json", "javascript", "html"].map((name) => parserFor(name, extras)));

test("a diagnostic counts code units, and its repair mends the text", () => {
  const text = '["😀" 2]';
  for (const source of [text, (index) => text.slice(index, index + 2)]) {
    const [{ message, range, found, expected, construct, repairs }, ...rest] = diagnose(json.parse(source));
    assert.deepEqual(
      [message, range.startIndex, found, expected, construct.type, rest],
      ["expected `,` or `]`, found `2`", 6, "number", [",", "]"], "array", []],
    );
    const [edit] = repairs[0].edits;
    assert.equal(text.slice(0, edit.range.startIndex) + edit.text + text.slice(edit.range.endIndex), '["😀", 2]');
  }
  assert.deepEqual(diagnose(json.parse("[1]")), []);
  assert.equal(diagnose(json.parse("[1 2] [3 4]"), 1).length, 1);
});

test("repair is a mode of the parser", () => {
  json.repair = true;
  assert.equal(
    json.parse("[[1").rootNode.toString(),
    '(document (array (array (number) (MISSING "]")) (MISSING "]")))',
  );
  json.repair = false;
  assert.match(json.parse("[[1").rootNode.toString(), /ERROR/);
});

test("spans nest, count code units, and are cut to a range", () => {
  const highlighter = new Highlighter(js.language, {
    highlights: '(string) @string (escape_sequence) @string.escape ((identifier) @_x @constant (#match? @_x "^É"))',
  });
  const text = "'😀\\n' + É + e";
  const spans = (options) =>
    highlighter.spans(js.parse(text), options).map((it) => [it.name, text.slice(it.startIndex, it.endIndex)]);
  assert.deepEqual(spans(), [
    ["string", "'😀\\n'"],
    ["string.escape", "\\n"],
    ["constant", "É"],
  ]);
  assert.deepEqual(spans({ startIndex: 5, endIndex: 8 }), [["string", "'"]]);
  assert.throws(() => highlighter.spans(json.parse("1")), /another language/);
});

test("HTML is escaped, and injections take other highlighters", () => {
  const script = new Highlighter(js.language, { highlights: querySource("javascript") });
  const page = new Highlighter(html.language, { highlights: "", injections: querySource("html", "injections") });
  const text = "<script>return</script>";
  assert.equal(page.html(`\ufeff${text}\r\n`), "&lt;script&gt;return&lt;/script&gt;\n");
  assert.match(page.html(text, { injected: { javascript: script } }), /<span class='keyword'>return<\/span>/);
  assert.deepEqual(page.spans(html.parse(text), { injected: { javascript: script } }), [
    { startIndex: 8, endIndex: 14, name: "keyword" },
  ]);
});

test("a faulty query is named, with its own offset", () => {
  const make = () => new Highlighter(js.language, { highlights: "(string) @s", locals: "; é\n(absent) @local.scope" });
  assert.throws(make, { name: "QueryError", index: 5, message: "Bad node name 'absent', in the locals" });
});

test("the main entry point's objects are refused", async () => {
  const tree = (await parserFor("json")).parse("[");
  assert.throws(() => diagnose(tree), /must be a Tree/);
});

test("a highlighter evaluates the editors' predicates", () => {
  const highlighter = new Highlighter(json.language, { highlights: "((number) @n (#has-parent? @n pair))" });
  assert.equal(highlighter.spans(json.parse('[1, {"a": 2}]')).length, 1);
});

test("a highlighter does not depend on those before it, and refuses what is no text", () => {
  const names = (highlights) =>
    new Highlighter(json.language, { highlights }).spans(json.parse("1")).map((it) => it.name);
  assert.deepEqual(["(number) @a.b", "(number) @b.a", "(number) @_x.a.b"].map(names), [["a.b"], ["b.a"], []]);
  assert.throws(() => names(Promise.resolve("")), /Expected a string, not \[object Promise\]/);
});
