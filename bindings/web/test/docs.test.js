import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { REPOSITORY, publishedWasm } from "./grammars.js";

test("the manual's examples print what their comments say", () => {
  const examples = [...fs.readFileSync(path.join(REPOSITORY, "docs/web.md"), "utf8").matchAll(/```js\n([^]*?)```/g)];
  assert.ok(examples.length > 0);
  for (const [, example] of examples) {
    const input = example.replace('"tree-sitter-json.wasm"', JSON.stringify(publishedWasm("json")));
    // A package can import itself by its name.
    const printed = execFileSync(process.execPath, ["--input-type=module"], {
      input,
      cwd: import.meta.dirname,
      encoding: "utf8",
    });
    assert.equal(printed, [...example.matchAll(/; \/\/ (.*\n)/g)].map((comment) => comment[1]).join(""));
  }
});
