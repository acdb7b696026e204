// The playground's page, used as a grammar's author would use it.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { after, test } from 'node:test';

import { launch, openPlayground } from './browser.mjs';

const browser = await launch();
after(() => browser.close());

function check(name, grammar, body) {
  test(name, { timeout: 120_000 }, async context => {
    const playground = await openPlayground(browser, grammar);
    context.after(() => playground.close());
    await body(playground);
    assert.deepEqual(playground.faults, []);
    assert.deepEqual(playground.requests.filter(url => !url.startsWith(playground.address)), []);
  });
}

const texts = (page, selector) => page.locator(selector).allTextContents();
const kinds = page => texts(page, '#tree .kind');
const selectedText = page => page.$eval('#source', area => area.value.slice(area.selectionStart, area.selectionEnd));
const awaitSelected = (page, kind) => page.waitForSelector(`#tree [aria-selected="true"] .kind:text-is(${JSON.stringify(kind)})`);

check('the tree follows the typing', 'json', async ({ page, fill, settled }) => {
  assert.notEqual(await page.inputValue('#source'), '', 'it starts with a corpus test');
  await fill('#source', '');
  await page.locator('#source').pressSequentially('{"a": [1, true]}');
  await settled();
  assert.deepEqual(await kinds(page), ['document', 'object', 'pair', 'string', 'string_content', 'array', 'number', 'true']);
  assert.deepEqual(await texts(page, '#tree .field'), ['key:', 'value:']);
  assert.deepEqual(await texts(page, '#backdrop .number'), ['1']);
  assert.equal(await page.textContent('#problem-count'), 'no syntax errors');
  await page.check('#anonymous');
  assert.deepEqual((await kinds(page)).slice(1, 4), ['object', '"{"', 'pair']);
  await page.reload();
  await settled();
  assert.equal(await page.inputValue('#source'), '{"a": [1, true]}');
});

check('selecting in either pane selects in the other', 'json', async ({ page, fill }) => {
  await fill('#source', '["🌳é", [12, null]]');
  await page.click('#tree .kind:text-is("number")');
  assert.equal(await selectedText(page), '12');
  assert.deepEqual(await texts(page, '#backdrop .selected'), ['12']);
  await page.keyboard.press('ArrowLeft');
  assert.equal(await selectedText(page), '[12, null]');
  await page.keyboard.press('ArrowLeft');
  assert.deepEqual(await kinds(page), ['document', 'array', 'string', 'string_content', 'array']);

  // The mouse lands on the textarea, so this also shows that the colours lie over its own text.
  await fill('#query', '(null) @n');
  const box = await page.locator('#backdrop .capture-0').boundingBox();
  await page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
  await awaitSelected(page, 'null');
  for (let count = 0; count < 5; count++) await page.keyboard.press('Shift+ArrowLeft');
  await awaitSelected(page, 'array');
  assert.equal(await page.textContent('#path'), 'document › array › array');
});

check('errors are explained, and can be repaired', 'json', async ({ page, fill, settled }) => {
  await fill('#source', '{"é": [1 2],\n "b": [[3');
  assert.equal(await page.textContent('#problem-count'), '2 syntax errors');
  assert.match((await texts(page, '.problem'))[0], /^1:10.*insert `,`/s);
  await page.click('.problem');
  assert.equal(await selectedText(page), '2');
  assert.ok((await kinds(page)).includes('ERROR'));
  await page.check('#repair');
  await settled();
  assert.deepEqual((await kinds(page)).slice(-3), ['MISSING "]"', 'MISSING "]"', 'MISSING "}"']);
});

check('a query marks its captures, or explains its fault', 'json', async ({ page, fill }) => {
  await fill('#source', '[1, [22], 3]');
  await fill('#query', '(array (array) @inner) ((number) @long (#match? @long ".."))');
  assert.equal(await page.textContent('#capture-count'), '2 captures');
  assert.deepEqual(await texts(page, '#tree .chip'), ['@inner', '@long']);
  assert.deepEqual(await texts(page, '#backdrop .capture-0'), ['[', ']']);
  assert.deepEqual(await texts(page, '#backdrop .capture-1'), ['22']);
  await page.click('#captures .row >> nth=1');
  assert.equal(await selectedText(page), '22');
  await awaitSelected(page, 'number');
  await fill('#query', '(aray)');
  assert.match(await page.innerText('#query-fault'), /did you mean `array`/);
});

check('a saved grammar is reloaded, and text stays text', 'json', async ({ page, fill, edit }) => {
  const markup = '<img id=made src=data:,>';
  await fill('#source', `["${markup}", 1] ${markup}`);
  await fill('#query', '(string) @s');
  edit('grammar.js', text => `throw new Error('${markup}'); ${text}`);
  await page.waitForSelector('#fault:has-text("<img id=made")');
  assert.ok((await kinds(page)).includes('number'));
  edit('grammar.js', text => text.replace(/^throw.*?; /, '').replace('$.number', `alias($.number, $['${markup}'])`));
  await page.waitForSelector(`#tree .kind:text-is("${markup}")`);
  assert.ok(await page.isHidden('#fault'));
  assert.ok((await texts(page, '#tree .text')).includes(markup));
  assert.ok((await page.textContent('#captures')).includes(markup));
  assert.equal(await page.locator('#made').count(), 0);
});

check('deep and long trees cost only the rows in view', 'json', async ({ page, fill }) => {
  const isSmall = async () => assert.ok(await page.locator('*').count() < 5000);
  const depth = 100_000;
  await fill('#query', '(array) @a');
  await fill('#source', `${'['.repeat(depth)}null${']'.repeat(depth)}`);
  assert.match(await page.textContent('#capture-count'), /a limit stopped the query/);
  await page.press('#tree', 'End');
  await awaitSelected(page, 'null');
  assert.equal(await selectedText(page), 'null');
  const box = await page.locator('#tree [aria-selected="true"] .kind').boundingBox();
  assert.ok(box.x + box.width < page.viewportSize().width);
  await isSmall();

  // More rows than a browser lets an element have pixels for.
  await fill('#query', '');
  await fill('#source', `[${`${'1,'.repeat(50)}\n`.repeat(10_000)}true]`);
  await page.press('#tree', 'End');
  await awaitSelected(page, 'true');
  await page.waitForSelector('#backdrop .selected:text-is("true")');
  await isSmall();
});

check('another page cannot use the server', 'json', async ({ address }) => {
  const other = http.createServer((_, response) => response.end('another site')).listen(0, '127.0.0.1');
  await once(other, 'listening');
  const page = await browser.newPage();
  try {
    await page.goto(`http://127.0.0.1:${other.address().port}/`);
    const session = await page.context().newCDPSession(page);
    await session.send('Network.enable');
    // The page is told nothing, so the status is taken from the browser. Only ours has this header.
    const status = new Promise(resolve => session.on('Network.responseReceivedExtraInfo', response => {
      if (response.headers['Content-Security-Policy']) resolve(response.statusCode);
    }));
    const outcome = await page.evaluate(url => fetch(url).then(() => 'read', () => 'refused'), `${address}texts`);
    assert.equal(outcome, 'refused');
    assert.equal(await status, 403);
  } finally {
    await page.close();
    other.close();
  }
});

check('the page says when the server has stopped', 'json', async ({ page, server }) => {
  server.kill();
  await page.waitForSelector('#status:text-is("the server has stopped")');
});
