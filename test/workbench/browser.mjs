// Starts a playground on a copy of one of our grammars, and opens it.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

// Unlike `import`, this looks in NODE_PATH.
const { chromium } = createRequire(import.meta.url)('playwright-core');
const inRepository = name => fileURLToPath(new URL(`../../${name}`, import.meta.url));

export const launch = () => chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
  ignoreDefaultArgs: ['--hide-scrollbars'],
});

/**
 * `files` has the contents of files to write first, `args` the command's arguments, `prepare` a
 * function to run in each page before its scripts, and `view` options for the browser's window.
 */
export async function openPlayground(browser, grammar, { files = {}, args = [], prepare, view } = {}) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'playground-'));
  const folder = path.join(home, grammar);
  fs.cpSync(inRepository(`grammars/${grammar}`), folder, { recursive: true });
  const write = (name, contents) => fs.writeFileSync(path.join(folder, name), contents);
  const edit = (name, change) => write(name, change(fs.readFileSync(path.join(folder, name), 'utf8')));
  for (const [name, contents] of Object.entries(files)) (contents instanceof Function ? edit : write)(name, contents);

  let [server, port] = [null, 0];
  async function start(newArgs = args) {
    server = spawn(process.env.TREEWRIGHT_BIN, ['playground', `--port=${port}`, ...newArgs], {
      cwd: folder,
      env: { HOME: home },
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    [, port] = String(await once(server.stdout, 'data')).match(/127\.0\.0\.1:(\d+)/);
  }
  const kill = () => server.kill('SIGKILL');
  const stop = async () => kill() && once(server, 'exit');
  process.once('exit', kill);
  await start();
  const address = `http://127.0.0.1:${port}/`;

  const context = await browser.newContext({ viewport: { width: 1100, height: 700 }, permissions: ['clipboard-read', 'clipboard-write'], ...view });
  context.setDefaultTimeout(60_000);
  if (prepare) await context.addInitScript(prepare);
  if (process.env.PAGE_FROM_SOURCE) {
    await context.route(/\/(\w+\.(js|css))?$/, route => {
      const name = new URL(route.request().url()).pathname.slice(1) || 'index.html';
      return route.fulfill({ path: inRepository(`cli/src/playground/page/${name}`) });
    });
  }
  const [faults, requests] = [[], []];
  context.on('request', request => requests.push(request.url()));

  async function openTab() {
    const page = await context.newPage();
    page.on('pageerror', error => faults.push(error.message));
    page.on('console', message => message.text().includes('Content Security Policy') && faults.push(message.text()));
    const settled = () => page.waitForSelector('body[aria-busy="false"]');
    await page.goto(address);
    await settled();
    return {
      page, settled,
      /** As a paste over all of the field does. */
      async fill(field, text) {
        await page.$eval(field, (area, value) => {
          area.select();
          area.dispatchEvent(new InputEvent('beforeinput', { inputType: 'insertFromPaste' }));
          area.value = value;
          area.dispatchEvent(new Event('input'));
        }, text);
        await settled();
      },
      async reload() {
        await page.reload();
        await settled();
      },
    };
  }

  return {
    ...(await openTab()),
    address, folder, faults, requests, openTab, write, edit, start, stop,
    get server() { return server; },
    async close() {
      await context.close();
      await stop();
      process.off('exit', kill);
      fs.rmSync(home, { recursive: true });
    },
  };
}
