// What the playground's tests share.

import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { launch, openPlayground } from './browser.mjs';

export const browser = await launch();
after(() => browser.close());

/** Runs `body` on a playground for JSON. The options are those of `openPlayground`. */
export function check(name, options, body) {
  test(name, { timeout: 300_000 }, async context => {
    const playground = await openPlayground(browser, 'json', options);
    context.after(() => playground.close());
    await body(playground);
    assert.deepEqual(playground.faults, []);
    assert.deepEqual(playground.requests.filter(url => !url.startsWith(playground.address)), []);
  });
}

export const NARROW = { viewport: { width: 380, height: 700 } };

export const texts = (page, selector) => page.locator(selector).allTextContents();
export const kinds = page => texts(page, '#tree .kind');
export const selectedText = page => page.$eval('#source', area => area.value.slice(area.selectionStart, area.selectionEnd));
export const awaitSelected = (page, kind) => page.waitForSelector(`#tree [aria-selected="true"] .kind:text-is(${JSON.stringify(kind)})`);

/** That the user sees all of an element, with no scrolling. */
export async function assertInView(page, selector) {
  // A scroll draws the rows anew in the next frame, and one that has been replaced is in view nowhere.
  await page.evaluate(() => new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  const share = await page.locator(selector).evaluate(element => new Promise(resolve => {
    new IntersectionObserver(([entry]) => resolve(entry.intersectionRatio)).observe(element);
  }));
  assert.ok(share > 0.99, `${share} of ${selector} is in view`);
}
