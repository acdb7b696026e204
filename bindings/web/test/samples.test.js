// Published grammars on real files, in both packages.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { answers, compare, shape } from "./answers.js";
import { MODULES, PUBLISHED, publishedWasm, querySource, samples } from "./grammars.js";
import { referenceTree } from "./reference.js";
import { ours, parserFor, stock } from "./support.js";

/** `check slow` takes every sample. */
const STRIDE = process.env.TREEWRIGHT_WEB_SLOW ? 1 : 60;

for (const name of PUBLISHED) {
  test(`every answer for ${name} is stock's`, async (t) => {
    const [theirs, own] = await Promise.all([stock, ours].map((api) => api.Language.load(publishedWasm(name))));
    const [query, faults] = [querySource(name), []];
    let [count, referred] = [0, 0];
    const isRight = (root, text) => ++referred && root.toString() === referenceTree(name, text);
    for (const [index, text] of samples(name).entries()) {
      if (index % STRIDE !== 0) continue;
      try {
        const expected = answers(stock, theirs, text, query, { isStock: true });
        count += compare(expected, answers(ours, own, text, query), isRight);
      } catch (error) {
        faults.push(`sample ${index}: ${error.message}`);
      }
    }
    assert.deepEqual(faults, []);
    assert.ok(count > 1000);
    t.diagnostic(`${count} answers; ${referred} broken texts were left to the reference`);
  });
}

test("grammars with the older dylink section are loaded, and their scanners run", async () => {
  const folder = path.join(MODULES, "tree-sitter-wasms/out");
  for (const file of fs.readdirSync(folder)) {
    try {
      const tree = new ours.Parser()
        .setLanguage(await ours.Language.load(path.join(folder, file)))
        .parse("a = <b>'c'\n- d: e\n");
      assert.ok(tree.rootNode.endIndex > 0, file);
    } catch (error) {
      assert.match(error.message, /Incompatible language version 1[012]\./, file);
    }
  }
  const older = new ours.Parser().setLanguage(await ours.Language.load(path.join(folder, "tree-sitter-python.wasm")));
  const text = "if a:\n    b = f'{c}é'\n";
  assert.deepEqual(shape(older.parse(text)), shape((await parserFor("python", stock)).parse(text)));
});
