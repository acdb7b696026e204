// A long line is shown with gaps, and edited as if it had none.

import assert from 'node:assert/strict';

import { assertInView, awaitSelected, check, selectedText, texts } from './check.mjs';

const line = count => Array.from({ length: count }, (_, number) => `"🌳⋯${number}"`).join();

/** Gives a function that tells the text which the server was last sent. */
function watchText({ page, settled }) {
  let request;
  page.on('request', sent => sent.url().endsWith('/parse') && (request = sent));
  return async () => {
    await settled();
    return request.postDataJSON().text;
  };
}

check('a key lays out little of a long line, which is coloured and kept whole', {}, async tab => {
  const { page, fill } = tab;
  const sentText = watchText(tab);
  const half = line(10_000);
  await fill('#source', `[${half},null,${half}]`);
  await fill('#query', '(null) @n');
  await page.click('#captures .row');
  assert.equal(await selectedText(page), 'null');
  await assertInView(page, '#backdrop .selected');
  assert.ok((await texts(page, '#backdrop .string')).includes('"🌳⋯9999"'));

  await page.locator('#source').pressSequentially('true');
  await awaitSelected(page, 'true');
  await assertInView(page, '#backdrop .selected');
  assert.ok((await page.inputValue('#source')).length < 5000);
  assert.ok(await page.isVisible('#gaps'));
  await tab.reload();
  assert.ok((await sentText()) === `[${half},true,${half}]`);
});

check('what is copied has its gaps filled, and can be pasted over itself', {}, async tab => {
  const { page, fill } = tab;
  const sentText = watchText(tab);
  for (const text of [`"${'a'.repeat(9000)}"`, `"${'⋯'.repeat(9000)}"`]) {
    await fill('#source', text);
    for (const key of ['a', 'c', 'v']) await page.press('#source', `Control+${key}`);
    await page.keyboard.press('1');
    assert.ok((await sentText()) === `${text}1`);
  }
});

check('composing, Tab and dragging leave the gaps their text', {}, async tab => {
  const { page, fill } = tab;
  const sentText = watchText(tab);
  const long = line(2000);
  await fill('#source', `12345678\n${long}\n[]`);
  await page.press('#source', 'Control+End');
  const session = await page.context().newCDPSession(page);
  for (const text of ['k', 'か']) await session.send('Input.imeSetComposition', { text, selectionStart: 1, selectionEnd: 1 });
  await page.keyboard.insertText('漢');
  await page.keyboard.press('Tab');
  assert.ok((await sentText()) === `12345678\n${long}\n[]漢\t`);

  await page.keyboard.press('Control+Home');
  await page.$eval('#source', area => area.setSelectionRange(1, 7));
  const { x, y } = await page.locator('#backdrop [data-row="0"]').boundingBox();
  await page.mouse.move(x + 20, y + 10);
  await page.mouse.down();
  await page.mouse.move(x + 200, y + 50, { steps: 4 });
  await page.mouse.up();
  assert.ok((await sentText()) === `18\n${long}\n[]漢\t234567`);
});

check('a click on a gap shows more, and leaves the caret under the mouse', {}, async ({ page, fill }) => {
  await fill('#source', `[${line(5000)}]`);
  const before = (await page.inputValue('#source')).length;
  await page.$eval('#source', area => area.scrollTo((area.scrollWidth - area.clientWidth) / 2, 0));
  const { x, y } = await page.locator('#backdrop .gap').boundingBox();
  await page.mouse.click(x - 30, y + 5);
  await page.waitForSelector('#backdrop .selected');
  assert.ok((await page.inputValue('#source')).length > before + 900);
  assert.ok(Math.abs((await page.locator('#backdrop .selected').boundingBox()).x - (x - 30)) < 80);
});

const KEYS = [
  '7', 'Enter', 'Backspace', 'Delete', 'Control+Backspace', 'Control+x', 'Control+c', 'Control+v',
  'Home', 'End', 'Shift+Home', 'Shift+End', 'Control+Shift+End', 'ArrowLeft', 'Shift+ArrowRight',
];

/** As an arrow key that is held down. */
function moveCaret(count) {
  for (let moved = 1; moved <= Math.abs(count); moved++) {
    getSelection().modify('move', count < 0 ? 'backward' : 'forward', 'character');
    if (moved % 50 === 0) document.dispatchEvent(new Event('selectionchange'));
  }
}

/** A step is a key, or how far to move the caret. Gives the text after each. */
async function play(page, field, steps, read) {
  await page.bringToFront();
  await page.evaluate(() => navigator.clipboard.writeText('0'));
  await page.press(field, 'Control+Home');
  const results = [];
  for (const step of steps) {
    await (typeof step === 'string' ? page.keyboard.press(step) : page.evaluate(moveCaret, step));
    results.push(await read());
  }
  return results;
}

check('random keys do what they do in a plain textarea, and can all be undone', {}, async tab => {
  const { page, fill } = tab;
  const sentText = watchText(tab);
  const plain = await page.context().newPage();
  await plain.goto(`${tab.address}grammar`);
  await plain.setContent('<textarea wrap="off" spellcheck="false"></textarea>');
  const first = `[${line(1000)},\n1,\n${line(800)}]`;
  let seed = 1;
  const below = limit => (seed = (seed * 48271) % 2147483647) % limit;

  for (let round = 0; round < 4; round++) {
    const keys = Array.from({ length: 25 }, () => KEYS[below(KEYS.length)]);
    const steps = [...(round % 2 ? ['End', -1100] : [1100]), ...keys];
    await plain.fill('textarea', first);
    const expected = await play(plain, 'textarea', steps, () => plain.inputValue('textarea'));
    await fill('#source', first);
    const found = await play(page, '#source', steps, sentText);
    steps.forEach((_, index) => assert.ok(found[index] === expected[index], `after ${steps.slice(0, index + 1)}`));
    for (let left = steps.length; (await sentText()) !== first; left--) {
      assert.ok(left > 0);
      await page.keyboard.press('Control+z');
    }
  }
});
