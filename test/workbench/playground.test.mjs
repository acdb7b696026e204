// The playground's page, used as a grammar's author would use it.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';

import { NARROW, assertInView, awaitSelected, browser, check, kinds, selectedText, texts } from './check.mjs';

check('the tree follows the typing', {}, async ({ page, fill, settled }) => {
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
});

check('selecting in either pane selects in the other', {}, async ({ page, fill }) => {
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

check('errors are explained, and can be repaired', {}, async ({ page, fill, settled }) => {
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

check('a query marks its captures', {}, async ({ page, fill }) => {
  await fill('#source', '[1, [22], 3]');
  await fill('#query', '(array (array) @inner) ((number) @long (#match? @long ".."))');
  assert.equal(await page.textContent('#capture-count'), '2 captures');
  assert.deepEqual(await texts(page, '#tree .chip'), ['@inner', '@long']);
  assert.deepEqual(await texts(page, '#backdrop .capture-0'), ['[', ']']);
  assert.deepEqual(await texts(page, '#backdrop .capture-1'), ['22']);
  await page.click('#captures .row >> nth=1');
  assert.equal(await selectedText(page), '22');
  await awaitSelected(page, 'number');
});

check('captures can be chosen by keyboard', {}, async ({ page, fill }) => {
  await fill('#source', `[${Array.from({ length: 100 }, (_, number) => number).join(',\n')}]`);
  await fill('#query', '(number) @n');
  await page.press('#query', 'Tab');
  for (const [key, number] of [['Enter', '0'], ['ArrowDown', '1'], ['End', '99'], ['ArrowUp', '98'], ['Home', '0']]) {
    await page.keyboard.press(key);
    assert.equal(await selectedText(page), number);
    assert.deepEqual(await texts(page, '[aria-selected="true"] .text'), [number, number], 'in the tree and among the captures');
    await assertInView(page, '#backdrop .selected');
  }
});

/** Each has a query, and what its fault must say. */
const FAULTY_QUERIES = [
  ['(aray)', /at 1:2.*did you mean `array`/s],
  ['(number) @n\n((string) @s (#eq? @t "a"))', /at 2:\d+.*capture name "t"/s],
  ['((string) @s (#match? @s "("))', /at 1:\d+.*predicate/s],
  ['((number) @n (#eqq? @n "1"))', /at 1:16.*not a known predicate/s],
];

check('a faulty query is explained, with its place', { view: NARROW }, async ({ page, fill }) => {
  await fill('#source', '[1, "a"]');
  for (const [query, fault] of FAULTY_QUERIES) {
    await fill('#query', '(number) @n');
    assert.ok(await page.isHidden('#query-fault'));
    await fill('#query', query);
    assert.match(await page.innerText('#query-fault'), fault);
    assert.ok(await page.$eval('#query-fault', view => view.scrollWidth <= view.clientWidth), 'it wraps');
    await assertInView(page, '#query-fault');
    assert.deepEqual(await texts(page, '.chip'), []);
  }
});

const AMBIGUOUS = `module.exports = grammar({
  name: 'json',
  rules: { a_rather_long_expression: $ => choice(/\\d+/, seq($.a_rather_long_expression, '+', $.a_rather_long_expression)) },
});`;

check('a long fault of the grammar wraps, and its fixes can be read', { files: { 'grammar.js': AMBIGUOUS } }, async ({ page }) => {
  for (const width of [1100, 380]) {
    await page.setViewportSize({ width, height: 700 });
    assert.match(await page.innerText('#fault'), /prec\.left/);
    assert.ok(await page.$eval('#fault', view => [view, ...view.children].every(part => {
      return part.scrollWidth <= part.clientWidth && part.scrollHeight <= part.clientHeight;
    })), 'none of it is cut off');
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  }
  await page.click('#fault summary');
  await assertInView(page, '#source');
});

for (const [size, view] of [['wide', {}], ['narrow', NARROW]]) {
  check(`a selection comes into view in a ${size} window`, { view }, async ({ page, fill }) => {
    await fill('#query', '[(true) (false)] @b');
    for (const filler of ['a', '漢', '🌳', 'e\u0301\u0301', '\tab', 'ש']) {
      const long = `"${filler.repeat(300)}"`;
      await fill('#source', `[true,${'\n'.repeat(80)}${long}, false, ${long}]`);
      for (const [key, word] of [['End', 'false'], ['Home', 'true']]) {
        await page.press('#captures', key);
        assert.deepEqual(await texts(page, '#backdrop .selected'), [word]);
        await assertInView(page, '#backdrop .selected');
        await assertInView(page, '#tree [aria-selected="true"] .kind');
      }
    }
  });
}

check('Hebrew leaves the rest of a row in order', {}, async ({ page, fill }) => {
  await fill('#query', '(string_content) @s');
  for (const text of ['שלום', 'a\u202eb', '\u2069שלום']) {
    await fill('#source', `["${text}"]`);
    for (const pane of ['#tree', '#captures']) {
      const lefts = await page.locator(`${pane} .row`).last().evaluate(row => {
        const range = row.querySelector('.range').firstChild;
        const leftOf = at => {
          const character = new Range();
          character.setStart(range, at);
          character.setEnd(range, at + 1);
          return character.getBoundingClientRect().left;
        };
        return [row.querySelector('.text').getBoundingClientRect().left, ...Array.from(range.data, (_, at) => leftOf(at))];
      });
      assert.deepEqual(lefts, lefts.toSorted((a, b) => a - b));
    }
  }
});

check('the page says when the server is busy', {}, async ({ page, server, edit, settled }) => {
  server.kill('SIGSTOP');
  await page.press('#source', '1');
  await page.waitForSelector('#status.busy:text-is("parsing…")');
  server.kill('SIGCONT');
  await settled();
  assert.match(await page.textContent('#status'), /nodes in/);

  edit('grammar.js', text => `for (;;); ${text}`);
  await page.waitForSelector('#status.busy:text-is("building the grammar…")');
});

check('a saved grammar is reloaded, and text stays text', {}, async ({ page, fill, edit }) => {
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

check('deep and long trees cost only the rows in view', {}, async ({ page, fill }) => {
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

check('another page cannot use the server', {}, async ({ address }) => {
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
