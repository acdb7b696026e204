// Starts a playground on a copy of one of our grammars, and opens it.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';

// Unlike `import`, this looks in NODE_PATH.
const { chromium } = createRequire(import.meta.url)('playwright-core');

export const launch = () => chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
});

export async function openPlayground(browser, grammar, pageOptions = {}) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'playground-'));
  const folder = path.join(home, grammar);
  fs.cpSync(new URL(`../../grammars/${grammar}`, import.meta.url), folder, { recursive: true });
  const server = spawn(process.env.TREEWRIGHT_BIN, ['playground', '--port=0'], {
    cwd: folder,
    env: { HOME: home },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  process.once('exit', () => server.kill());
  const [address] = String(await once(server.stdout, 'data')).match(/http:\S+/);

  const page = await browser.newPage({ viewport: { width: 1100, height: 700 }, ...pageOptions });
  const [faults, requests] = [[], []];
  page.on('pageerror', error => faults.push(error.message));
  page.on('console', message => message.text().includes('Content Security Policy') && faults.push(message.text()));
  page.on('request', request => requests.push(request.url()));
  await page.goto(address);
  const settled = () => page.waitForSelector('body[aria-busy="false"]');
  await settled();
  return {
    page, address, server, faults, requests, settled,
    async fill(field, text) {
      await page.$eval(field, (area, value) => {
        area.value = value;
        area.dispatchEvent(new Event('input'));
      }, text);
      await settled();
    },
    edit(name, change) {
      const file = path.join(folder, name);
      fs.writeFileSync(file, change(fs.readFileSync(file, 'utf8')));
    },
    async close() {
      await page.close();
      server.kill();
      fs.rmSync(home, { recursive: true });
    },
  };
}
