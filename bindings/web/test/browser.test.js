// Chromium: a slice of the comparison with stock in a page and in a worker, and the example, which a bundler has built.

import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, test } from "node:test";

import { MODULES, publishedWasm, querySource, samples } from "./grammars.js";

const { chromium } = await import(path.resolve(MODULES, "playwright-core/index.mjs"));
const TYPES = { ".js": "text/javascript", ".html": "text/html", ".css": "text/css", ".wasm": "application/wasm" };

const server = http.createServer((request, response) => {
  const [, top, ...rest] = new URL(request.url, "http://localhost").pathname.split("/");
  const file = top === "modules" ? path.join(MODULES, ...rest) : path.join(import.meta.dirname, "..", top, ...rest);
  const isFile = fs.statSync(file, { throwIfNoEntry: false })?.isFile();
  response.writeHead(isFile || top === "" ? 200 : 404, { "content-type": TYPES[path.extname(file)] ?? "text/html" });
  response.end(isFile ? fs.readFileSync(file) : "");
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
const origin = `http://127.0.0.1:${server.address().port}`;
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(() => Promise.all([browser.close(), server.close()]));

/** This runs in the browser. */
async function countAnswers({ origin, grammar, text, query }) {
  const files = ["modules/web-tree-sitter/web-tree-sitter.js", "dist/treewright.js", "test/answers.js"];
  const [stock, ours, { answers, compare }] = await Promise.all(files.map((file) => import(`${origin}/${file}`)));
  const ask = async (api) => {
    await api.Parser.init();
    return answers(api, await api.Language.load(`${origin}/modules/${grammar}`), text, query, {
      isStock: api === stock,
      editCount: 1,
    });
  };
  await ours.Parser.init();
  const missing = await ours.Language.load(`${origin}/absent.wasm`).catch((error) => error.message);
  return [compare(await ask(stock), await ask(ours)), missing];
}

for (const name of ["javascript", "python", "html"]) {
  test(`every answer for ${name} is stock's in a page and in a worker`, async () => {
    const text = samples(name).find((it) => it.length > 3000);
    const input = { origin, grammar: path.relative(MODULES, publishedWasm(name)), text, query: querySource(name) };
    const page = await browser.newPage();
    await page.goto(origin);
    const script = `(${countAnswers})(${JSON.stringify(input)}).catch(String).then((result) => postMessage(result))`;
    const inWorker = await page.evaluate((script) => {
      const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })), {
        type: "module",
      });
      return new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));
    }, script);
    const inPage = await page.evaluate(countAnswers, input);
    assert.deepEqual(inWorker, inPage);
    assert.ok(inPage[0] > 1000);
    assert.match(inPage[1], /absent\.wasm: the status is 404/);
  });
}

test("the example colours its text, underlines errors and mends them, with no other network", async () => {
  const page = await browser.newPage({ viewport: { width: 900, height: 560 } });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => /^(data:|http:\/\/127)/.test(request.url()) || faults.push(request.url()));
  await page.goto(`${origin}/example/site/index.html`);
  const errors = page.locator(".cm-lintRange-error");
  await errors.nth(1).waitFor();
  assert.equal(await page.locator(".keyword").first().textContent(), "const");

  await errors.first().hover();
  const fix = page.getByRole("button", { name: "insert `,`" }).first();
  await fix.waitFor();
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
  await fix.click();
  await errors.nth(1).waitFor({ state: "detached" });
  assert.match(await page.locator(".cm-content").textContent(), /"Mars", moons/);

  await page.locator(".cm-content").press("Control+End");
  await page.keyboard.insertText("let é = '😀'\nwhile (é) {}");
  assert.deepEqual((await page.locator(".keyword").allTextContents()).slice(-2), ["let", "while"]);
  assert.deepEqual(faults, []);
});
