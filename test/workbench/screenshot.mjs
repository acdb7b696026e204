// Draws the README's picture of the playground into the file that is named.

import { launch, openPlayground } from './browser.mjs';

const SOURCE = `# What savings are worth after some years.
def grow(amount, rate, years) = \\
  amount * (1 + rate / 100) ^ years

savings = 2500
rate = 3.5

gain = round(grow(savings, rate, 10)) - savings
yearly = (gain - ) / 10
`;

const browser = await launch();
const playground = await openPlayground(browser, 'calculator', { view: { viewport: { width: 1100, height: 620 }, deviceScaleFactor: 1.5 } });
const { page } = playground;
await playground.fill('#source', SOURCE);
await playground.fill('#query', '(call function: (identifier) @call)\n(assignment name: (identifier) @variable)');
await page.click('#tree .kind:text-is("parenthesized_expression")');
await page.mouse.move(0, 0);
await page.screenshot({ path: process.argv[2] });
await playground.close();
await browser.close();
