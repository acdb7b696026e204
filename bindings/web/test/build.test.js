// `treewright build --wasm`, and what its modules do in both packages.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";

import { shape } from "./answers.js";
import { DATA, PUBLISHED, ourWasm, samples } from "./grammars.js";
import { ours, parserFor, stock } from "./support.js";

const root = fs.mkdtempSync(path.join(os.tmpdir(), "wasm-"));
after(() => fs.rmSync(root, { recursive: true }));

/** Builds a grammar of words, whose scanner runs these statements at each one. */
function build(name, statements, prepare = () => {}) {
  const cwd = path.join(root, name);
  fs.mkdirSync(path.join(cwd, "src"), { recursive: true });
  fs.writeFileSync(
    path.join(cwd, "grammar.js"),
    `module.exports = grammar({ name: "${name}", externals: $ => [$.word], rules: { all: $ => repeat($.word) } })`,
  );
  const scanner = `#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <wctype.h>\n#include "tree_sitter/parser.h"
    #define FUNCTION(name) tree_sitter_${name}_external_scanner_##name
    static int deep(int n) { volatile char room[999]; room[n % 999] = 1; return deep(n + 1) + room[0]; }
    void *FUNCTION(create)(void) { return calloc(1, 99); }
    void FUNCTION(destroy)(void *state) { free(state); }
    unsigned FUNCTION(serialize)(void *state, char *out) { return 0; }
    void FUNCTION(deserialize)(void *state, const char *in, unsigned length) {}
    bool FUNCTION(scan)(void *state, TSLexer *lexer, const bool *valid) {
      if (lexer->eof(lexer)) return false;
      int c = lexer->lookahead;
      ${statements};
      lexer->advance(lexer, false);
      return true;
    }`;
  fs.writeFileSync(path.join(cwd, "src/scanner.c"), scanner);
  const run = (...words) => spawnSync(process.env.TREEWRIGHT_BIN, words, { cwd, encoding: "utf8" });
  prepare(run, cwd);
  return { ...run("build", "--wasm"), file: path.join(cwd, `tree-sitter-${name}.wasm`) };
}

async function parserOf({ status, stderr, file }, api = ours) {
  assert.equal(status, 0, stderr);
  return new api.Parser().setLanguage(await api.Language.load(file));
}

test("a function that hosts do not offer is refused by name, and a fault is shown", () => {
  const { status, stderr, file } = build("printing", 'printf("%d", rand())');
  assert.match(stderr, /scanner\.c: it needs `(printf`, `rand|rand`, `printf)`/);
  assert.deepEqual([status, fs.existsSync(file)], [1, false]);
  assert.match(build("faulty", "int x = ").stderr, /scanner\.c:\d+:\d+: error(?![^]*WASI_SDK_PATH)/);
});

test("a scanner that traps fails that parse, and the next one works", async () => {
  const traps =
    "if (c == '1') abort(); assert(c != '2'); if (c == '3') __builtin_trap(); if (c == '4') *(volatile int *)-8 = 1; if (c == '5') deep(0)";
  const parser = await parserOf(build("trapping", traps));
  for (let round = 0; round < 200; round++) {
    assert.throws(() => parser.parse(`ab${1 + (round % 5)}`), /The grammar's code has failed/);
    assert.equal(parser.parse("ab").rootNode.toString(), "(all (word) (word))");
  }
});

test("a grammar of another ABI says which", async () => {
  const { file } = build("future", "", (run, cwd) => {
    run("generate");
    const parser = path.join(cwd, "src/parser.c");
    fs.writeFileSync(parser, fs.readFileSync(parser, "utf8").replace("LANGUAGE_VERSION 15", "LANGUAGE_VERSION 99"));
  });
  await assert.rejects(
    ours.Language.load(file),
    /future\.wasm: Incompatible language version 99\. Compatibility range 13 through 15/,
  );
});

test("the C library answers a scanner as stock's does", async () => {
  // Each answer decides how many characters the token takes, and so shows in the tree.
  const tests = "alnum alpha blank digit lower punct space upper xdigit".split(" ").map((name) => `!!isw${name}(c)`);
  const strings = `char *s = state; memset(s, 'x', 20); strncpy(s, "ab", 2 + c % 3); s[9] = 0; strncat(s, "cde", c % 5); memmove(s + 1, s, c % 4)`;
  const more = [
    "towlower(c) - c & 3",
    "towupper(c) - c & 3",
    "strlen(s) & 3",
    'strcmp(s, "abc") > 0',
    'strncmp(s, "aab", c % 4) < 0',
    'memcmp(s, "abx", c % 4) > 0',
    "!memchr(s, 'c', c % 9)",
  ];
  const cases = [...tests, ...more].map((answer, index) => `case ${index}: n = ${answer}; break;`).join("");
  const module = build(
    "asking",
    `${strings}; lexer->advance(lexer, false); int n = 0; switch (lexer->lookahead - 'a') { ${cases} } while (n--) lexer->advance(lexer, false)`,
  );
  const parsers = await Promise.all([stock, ours].map((api) => parserOf(module, api)));
  const characters = [
    ...Array.from({ length: 0x24f }, (_, code) => String.fromCharCode(code + 1)),
    ..."αΩᾀᾳᾲжЯאع٣中あ한\u2003\u2007\u2028\u3000—€😀𝒳",
  ];
  const differences = [...tests, ...more].flatMap((name, index) =>
    characters.flatMap((character) => {
      const [theirs, own] = parsers.map(
        (parser) => parser.parse(`${character}${String.fromCharCode(97 + index)}....`).rootNode.firstChild.endIndex,
      );
      return theirs === own ? [] : [`${name} ${character.codePointAt(0).toString(16)}`];
    }),
  );
  // Unicode 16 gave this letter a capital, which only some engines know.
  assert.deepEqual(
    differences.filter((it) => !it.endsWith(" 19b")),
    [],
  );
});

for (const name of process.env.TREEWRIGHT_WEB_SLOW ? fs.readdirSync(path.join(DATA, "samples")) : []) {
  test(`our ${name}.wasm gives the right trees in both packages`, async () => {
    const parsers = await Promise.all([stock, ours].map((api) => parserOf({ status: 0, file: ourWasm(name) }, api)));
    // Where npm has no module, the reference is what we make of the published parser.c.
    const reference = await (PUBLISHED.includes(name)
      ? parserFor(name, stock)
      : parserOf({ status: 0, file: ourWasm(`published-${name}`) }, stock));
    for (const [index, text] of samples(name).entries()) {
      const trees = [reference, ...parsers].map((parser) => parser.parse(text));
      const [expected, ...actual] = trees.map((tree) => JSON.stringify([tree.rootNode.toString(), shape(tree)]));
      assert.deepEqual(
        actual.map((it) => it === expected),
        [true, true],
        `sample ${index}`,
      );
      trees.forEach((tree) => tree.delete());
    }
  });
}
