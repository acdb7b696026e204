// No way of using the playground loses a text or a query in silence.

import assert from 'node:assert/strict';
import fs from 'node:fs';

import { check, kinds, texts } from './check.mjs';

const [TEXT, QUERY] = ['["mine", 1]', '(number) @mine'];
const WITH_FILE = { files: { 'a.json': '[1,\r\n2]', 'b.json': '{}' }, args: ['a.json'] };

const fields = async ({ page }) => [await page.inputValue('#source'), await page.inputValue('#query')];
const awaitNotice = (page, text) => page.waitForSelector(`.notice:visible:has-text(${JSON.stringify(text)})`);
const awaitSource = (page, text) => page.waitForFunction(text => document.getElementById('source').value === text, text);
const drafts = async (page, menu = '#texts') => {
  const labels = await texts(page, `${menu} [label="Drafts"] option`);
  return labels.slice(0, -1).map(label => label.split(' · ')[1]);
};
const pick = async (page, group, index = 0) => {
  await page.selectOption('#texts', await page.locator(`#texts [label="${group}"] option`).nth(index).elementHandle());
};

async function type({ page, settled }, text = TEXT, query = QUERY) {
  for (const [field, typed] of [['#source', text], ['#query', query]]) {
    await page.press(field, 'Control+a');
    await page.keyboard.insertText(typed.slice(0, -2));
    await page.keyboard.type(typed.slice(-2));
  }
  await settled();
}

/** Closes a tab as the user does, and says whether the browser asked first. */
async function close({ page }) {
  let hasAsked = false;
  page.on('dialog', dialog => (hasAsked = true) && dialog.accept());
  await Promise.all([page.waitForEvent('close'), page.close({ runBeforeUnload: true })]);
  return hasAsked;
}

check('work outlasts a grammar that is faulty, mended or renamed', { files: { 'grammar.js': text => `oops; ${text}` } }, async tab => {
  const { page, edit, reload } = tab;
  await type(tab);
  await reload();
  assert.deepEqual(await fields(tab), [TEXT, QUERY]);
  edit('grammar.js', text => text.replace('oops; ', ''));
  await page.waitForSelector('#capture-count:text-is("1 capture")');
  for (const name of ['grammar.js', 'tree-sitter.json']) edit(name, text => text.replace(/(name"?: ['"])json/, '$1other'));
  await page.waitForSelector('#grammar:text-is("other")');
  await reload();
  assert.deepEqual(await fields(tab), [TEXT, QUERY]);
  assert.equal(await close(tab), false);
  assert.deepEqual(await fields(await tab.openTab()), [TEXT, QUERY]);
});

check('a test is shown once the grammar is mended, if nothing was typed', { files: { 'grammar.js': text => `oops; ${text}` } }, async ({ page, edit }) => {
  edit('grammar.js', text => text.replace('oops; ', ''));
  await page.waitForSelector('#tree .row >> nth=3');
});

check('loading a text can be undone, and keeps the one that it replaces', {}, async tab => {
  const { page, reload } = tab;
  await type(tab);
  await pick(page, 'Tests');
  const [test] = await fields(tab);
  assert.notEqual(test, TEXT);
  await page.keyboard.press('Control+z');
  assert.deepEqual(await fields(tab), [TEXT, QUERY]);
  await page.keyboard.press('Control+Shift+z');
  assert.deepEqual(await fields(tab), [test, QUERY]);

  await pick(page, 'Tests', 1);
  await reload();
  assert.deepEqual(await drafts(page), [TEXT], 'a test that was not edited is no draft');
  await pick(page, 'Drafts');
  assert.deepEqual(await fields(tab), [TEXT, QUERY]);
  await pick(page, 'Tests');
  await page.click('text="Bring it back"');
  assert.deepEqual(await fields(tab), [TEXT, QUERY]);
});

check('a key on the closed menu loads nothing', {}, async tab => {
  await type(tab);
  for (const key of ['ArrowDown', 'ArrowRight', 'End', 'PageDown', 'o']) {
    await tab.page.press('#texts', key);
    assert.deepEqual(await fields(tab), [TEXT, QUERY]);
    await tab.page.waitForSelector('#texts:open');
    await tab.page.keyboard.press('Escape');
  }
});

check('undo goes back by runs of typing, in each field by itself', {}, async tab => {
  const { page } = tab;
  const [sample] = await fields(tab);
  await type(tab);
  await page.press('#source', 'Backspace');
  await page.keyboard.press('Backspace');
  for (const [key, text] of [['z', TEXT], ['z', sample], ['z', sample], ['y', TEXT]]) {
    await page.keyboard.press(`Control+${key}`);
    assert.deepEqual(await fields(tab), [text, QUERY]);
  }
  await page.press('#query', 'Control+z');
  assert.deepEqual(await fields(tab), [TEXT, '']);
});

check('undo brings its place into view', {}, async ({ page, fill }) => {
  await fill('#source', `[${'1,\n'.repeat(200)}1]`);
  await page.press('#source', 'Control+End');
  await page.keyboard.press('2');
  await page.$eval('#source', area => area.scrollTo(0, 0));
  await page.keyboard.press('Control+z');
  await page.waitForSelector('#gutter:has-text("201")');
});

check('the file is followed, while the server runs and over a restart', WITH_FILE, async tab => {
  const { page, write, stop, start, reload } = tab;
  assert.deepEqual(await fields(tab), ['[1,\n2]', '']);
  write('a.json', '[3]');
  await awaitSource(page, '[3]');

  await page.goto('about:blank');
  await stop();
  write('a.json', '[4]');
  await start();
  await page.goBack();
  await awaitNotice(page, 'a.json has changed, and was loaded again');
  await reload();
  assert.deepEqual(await fields(tab), ['[4]', '']);

  fs.rmSync(`${tab.folder}/a.json`);
  await awaitNotice(page, 'cannot read a.json');
  assert.deepEqual(await fields(tab), ['[4]', '']);
  await stop();
  await start(['b.json']);
  await awaitSource(page, '{}');
});

check('an edit of the file is not replaced unasked', WITH_FILE, async tab => {
  const { page, write, stop, start, reload } = tab;
  await type(tab);
  await stop();
  write('a.json', '[3]');
  await start();
  await awaitNotice(page, 'a.json has changed');
  await reload();
  await awaitNotice(page, 'a.json has changed');
  assert.deepEqual(await fields(tab), [TEXT, QUERY]);

  await stop();
  await start(['b.json']);
  await awaitNotice(page, 'started with b.json');
  assert.deepEqual(await fields(tab), [TEXT, QUERY]);
  await page.click('text="Load it"');
  assert.deepEqual(await fields(tab), ['{}', QUERY]);
  assert.deepEqual(await drafts(page), [TEXT]);

  const next = await tab.openTab();
  assert.deepEqual(await fields(next), ['{}', QUERY]);
  await next.page.click('text="Load it"');
  assert.deepEqual(await fields(next), [TEXT, QUERY]);
});

check('two tabs keep their own work', {}, async first => {
  await type(first);
  await first.reload();
  const second = await first.openTab();
  assert.deepEqual(await fields(second), [TEXT, QUERY]);
  await type(second, '[2]', '(array) @second');
  await second.reload();
  await first.reload();
  assert.deepEqual([await fields(first), await fields(second)], [[TEXT, QUERY], ['[2]', '(array) @second']]);
  await close(second);
  await close(first);

  const third = await first.openTab();
  assert.deepEqual(await fields(third), ['[2]', '(array) @second']);
  assert.deepEqual([await drafts(third.page), await drafts(third.page, '#queries')], [[TEXT], [QUERY]]);
  for (const [answer, left] of [['dismiss', [TEXT]], ['accept', []]]) {
    third.page.once('dialog', dialog => dialog[answer]());
    await pick(third.page, 'Drafts', 1);
    await third.reload();
    assert.deepEqual(await drafts(third.page), left);
  }
  assert.deepEqual(await fields(third), ['[2]', '(array) @second']);
});

check('typing goes on while the server is stopped', {}, async tab => {
  const { page, stop, start } = tab;
  await stop();
  await page.waitForSelector('#status:text-is("the server has stopped")');
  await type(tab);
  await start();
  await page.waitForSelector('#capture-count:text-is("1 capture")');
  assert.equal(await page.locator('.notice:visible').count(), 0);

  await stop();
  await type(tab, '[2]');
  await close(tab);
  await start(['--scope=source.calculator']);
  const other = await tab.openTab();
  assert.deepEqual(await fields(other), ['', ''], 'another grammar does not start with them');
  assert.deepEqual(await drafts(other.page), ['[2]']);
});

function fillStorage(name) {
  let count = 0;
  for (let size = 1 << 22; size >= 1; ) {
    try {
      window[name].setItem(`filler${count++}`, 'x'.repeat(size));
    } catch {
      size >>= 1;
    }
  }
}

check('a full storage is told of, until there is room', {}, async tab => {
  const { page, reload } = tab;
  await page.evaluate(fillStorage, 'localStorage');
  await type(tab);
  await awaitNotice(page, 'Copy your text');
  await awaitNotice(page, 'Copy your query');
  await reload();
  assert.deepEqual(await fields(tab), [TEXT, QUERY]);
  await pick(page, 'Tests');
  await awaitNotice(page, 'Copy your text');
  assert.deepEqual(await drafts(page), [TEXT]);

  await page.evaluate(() => localStorage.clear());
  assert.equal(await close(tab), false);
  assert.deepEqual(await fields(await tab.openTab()), [TEXT, QUERY]);
});

check('a tab without room of its own does not bring back an older text', {}, async tab => {
  await type(tab, '[1]');
  await tab.reload();
  await tab.page.evaluate(fillStorage, 'sessionStorage');
  const long = `[${'1,\n'.repeat(500)}1]`;
  await tab.fill('#source', long);
  await tab.reload();
  assert.deepEqual(await fields(tab), [long, QUERY]);
});

function refuseStorage() {
  for (const name of ['localStorage', 'sessionStorage']) {
    Object.defineProperty(window, name, { get() { throw new DOMException('denied', 'SecurityError'); } });
  }
}

check('without storage the page works, warns, and asks before it is left', { prepare: refuseStorage }, async tab => {
  assert.equal(await close(await tab.openTab()), false);
  await type(tab);
  assert.ok((await kinds(tab.page)).includes('number'));
  await awaitNotice(tab.page, 'Copy your text');
  assert.equal(await close(tab), true);
});

function damageStorage() {
  ['{', 'null', '7', '{"text":7}'].forEach((value, index) => localStorage.setItem(`treewright.text.${index}`, value));
  sessionStorage.setItem('treewright.text', '{"draft":[]}');
}

check('damaged entries are passed over', { prepare: damageStorage }, async tab => {
  await type(tab);
  await tab.reload();
  assert.deepEqual(await fields(tab), [TEXT, QUERY]);
});

check('a dropped file is loaded or refused, and replaces nothing for good', {}, async tab => {
  const { page, write, folder } = tab;
  const session = await page.context().newCDPSession(page);
  async function drop(target, contents) {
    write('dropped', contents);
    const { x, y } = await page.locator(target).boundingBox();
    const data = { items: [], files: [`${folder}/dropped`], dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop']) await session.send('Input.dispatchDragEvent', { type, x: x + 9, y: y + 9, data });
  }
  await type(tab);
  await drop('#source', Buffer.from([0x5b, 0xe9]));
  await awaitNotice(page, 'not UTF-8');
  await drop('#source', ' '.repeat((2 << 20) + 1));
  await awaitNotice(page, '2 MiB');
  assert.deepEqual(await fields(tab), [TEXT, QUERY]);

  await drop('#tree', Buffer.from('\ufeff["é",\r\n1]', 'utf16le'));
  await awaitSource(page, '["é",\n1]');
  await page.keyboard.press('Control+z');
  await drop('#query', '\ufeff(string) @s');
  await awaitNotice(page, 'Your query is in the menu');
  assert.deepEqual(await fields(tab), [TEXT, '(string) @s']);
  assert.deepEqual(await drafts(page, '#queries'), [QUERY]);
});
