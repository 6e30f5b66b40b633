// The flame graph in Chromium, used as a person would: by pointer and keys, reading what is on the page.
import assert from 'node:assert/strict';
import test from 'node:test';
import {pathToFileURL} from 'node:url';
import {BROWSER, HOSTILE_NAMES, convert, corpus, expectedEvents, needing, sum, textFile, withPage} from './support.mjs';

const ROW = 20;
const STACKS = 'main;parse;lex 40\nmain;parse 20\nmain;draw;lex 10\nmain;draw;operator[] 20\nidle 10\n';

/** A place in the graph is a row and a fraction of the width. */
class View {
  constructor(page) {
    this.page = page;
  }

  settle() {
    return this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  }

  async point(row, fraction) {
    await this.settle();
    const {x, y, width} = await this.page.locator('#canvas').boundingBox();
    await this.page.mouse.move(x + width * fraction, y + (row + 0.5) * ROW);
  }

  async click(row, fraction) {
    await this.point(row, fraction);
    await this.page.mouse.down();
    await this.page.mouse.up();
  }

  /** The tooltip's name and rows, or null. */
  async at(row, fraction) {
    await this.point(row, fraction);
    return this.page.locator('#tooltip').evaluate((tip) => (tip.hidden ? null : {
      name: tip.firstChild.textContent,
      ...Object.fromEntries(Array.from(tip.querySelectorAll('dt'),
        (dt) => [dt.textContent, dt.nextSibling.textContent])),
    }));
  }

  async colour(row, fraction) {
    await this.settle();
    const [red, green, blue] = await this.page.locator('#canvas').evaluate(
      (canvas, [x, y]) => [...canvas.getContext('2d').getImageData(canvas.width * x, y, 1, 1).data],
      [fraction, row * ROW + 2]);
    return {red, green, blue};
  }

  async text(selector) {
    await this.settle();
    return this.page.locator(selector).textContent();
  }
}

function pageTest(name, args, use, options = {reducedMotion: 'reduce'}) {
  test(`the flame graph ${name}`, needing(...BROWSER), () => withPage(async (page) => {
    await page.goto(pathToFileURL(convert('.html', ...args)).href);
    await use(new View(page), page);
  }, options));
}

pageTest('tells the total and self of a box', [textFile(STACKS)], async (view) => {
  assert.deepEqual(await view.at(2, 0.3),
    {name: 'parse', Total: '60.00% · 60 samples', Self: '20.00% · 20 samples', 'Of caller': '66.67%',
      Category: 'Native'});
  assert.equal((await view.at(1, 0.95)).name, 'idle');
  assert.equal(await view.at(3, 0.5), null);
});

pageTest('zooms by click, keys and wheel', [textFile(STACKS)], async (view, page) => {
  await view.click(2, 0.75);
  assert.equal(await view.text('#focus'), 'draw · 30.00% · 30 samples');
  assert.equal((await view.at(3, 0.05)).name, 'operator[]');
  assert.equal((await view.at(3, 0.95)).name, 'lex');
  for (const [key, name] of [['ArrowLeft', 'parse'], ['ArrowDown', 'lex'], ['ArrowUp', 'parse'], ['Escape', 'all']]) {
    await page.keyboard.press(key);
    assert.equal(await view.text('#focus b'), name);
  }
  await view.point(1, 0.99);
  await page.keyboard.down('Control');
  for (let i = 0; i < 3; i++) await page.mouse.wheel(0, -100);
  await page.keyboard.up('Control');
  assert.equal((await view.at(1, 0.8)).name, 'idle');
  await page.click('#reset');
  assert.equal((await view.at(1, 0.8)).name, 'main');
});

pageTest('ends an animated zoom at its target', [textFile(STACKS)], async (view) => {
  await view.click(2, 0.75);
  for (let tries = 0; (await view.at(2, 0.001))?.name !== 'draw'; tries++) assert.ok(tries < 1000);
}, {});

pageTest('searches, and counts a sample once', [textFile(STACKS)], async (view, page) => {
  const cases = [
    ['LEX', '1 function matched: 50.00% of all'],
    ['^(parse|lex)$', '2 functions matched: 70.00% of all'],
    ['operator[', '1 function matched: 20.00% of all'],
    ['nothing', 'No match'],
  ];
  for (const [query, answer] of cases) {
    await page.fill('#search', query);
    assert.equal(await view.text('#matched'), answer);
  }
  await page.fill('#search', 'lex');
  const [match, other] = [await view.colour(3, 0.2), await view.colour(2, 0.2)];
  assert.ok(match.blue > match.green + 50 && Math.abs(other.blue - other.green) < 10);
  await view.click(2, 0.75);
  assert.match(await view.text('#matched'), /50\.00% of all, 33\.33% of the zoom/);
  await page.keyboard.press('Escape');
  assert.equal(await view.text('#matched'), '');
});

pageTest('inverts, and lists the hottest functions', [textFile(STACKS)], async (view, page) => {
  await page.click('#invert');
  assert.deepEqual(await view.at(1, 0.1), {name: 'lex', Total: '50.00% · 50 samples', Category: 'Native'});
  assert.equal((await view.at(2, 0.45)).name, 'draw');
  assert.equal((await view.at(3, 0.45)).name, 'main');
  await page.click('#hottest');
  await page.locator('.function', {hasText: '50.00%lex'}).click();
  assert.equal(await view.text('#matched'), '1 function matched: 50.00% of all');
});

const MANY = Array.from({length: 50}, (_, i) => `main;small;f${i} 1\n`).join('');
pageTest('says what is too narrow, and shows it on zooming', [textFile(`main;large 5000\n${MANY}`)], async (view) => {
  assert.match(await view.text('#narrow'), /Too narrow to draw: 50 subtrees/);
  assert.equal((await view.at(3, 0.995)).name, '50 narrow subtrees');
  await view.click(3, 0.995);
  assert.equal(await view.text('#narrow'), '');
  assert.equal((await view.at(3, 0.99)).name, 'f49');
});

const HOSTILE = HOSTILE_NAMES.map((name) => `${name} 7/7 1.000000: 1 cycles:\n\t10 ${name} (/${name})\n\n`).join('');
pageTest('shows hostile names as text', [textFile(HOSTILE)], async (view, page) => {
  await page.click('#hottest');
  for (const [i, name] of HOSTILE_NAMES.entries()) {
    const tip = await view.at(1, (i + 0.5) / HOSTILE_NAMES.length);
    assert.deepEqual([tip.name, tip.Module], [name, `/${name}`]);
  }
  await view.click(1, 0.1);
  assert.equal(await view.text('#focus b'), HOSTILE_NAMES[0]);
  assert.equal(await page.locator('img').count(), 0);
  assert.match(await page.title(), /flame graph$/);
});

pageTest('has the totals of each event and thread', [corpus('simpleperf/tracepoint.data')], async (view, page) => {
  const samples = async () => Number((await view.text('#focus')).match(/([\d,]+) \S+$/)[1].replace(',', ''));
  for (const event of expectedEvents('simpleperf/tracepoint.data')) {
    await page.selectOption('#event', {label: event.name});
    assert.equal(await samples(), event.samples);
  }
  await page.selectOption('#event', {label: 'cpu-clock'});
  const all = await samples(), each = [];
  for (let index = 1; index < await page.locator('#thread option').count(); index++) {
    await page.selectOption('#thread', {index});
    each.push(await samples());
  }
  assert.ok(each.length > 1);
  assert.equal(sum(each), all);
});

pageTest('follows the dark scheme, and switches', [textFile(STACKS)], async (view, page) => {
  const dark = await view.colour(1, 0.5);
  await page.click('#theme');
  assert.ok((await view.colour(1, 0.5)).green > dark.green + 50);
}, {colorScheme: 'dark'});

const NOTHING = [corpus('simpleperf/demo.data'), '--time', '1000,2000'];
pageTest('says when there are no samples', NOTHING, async (view, page) => {
  await view.settle();
  assert.ok(await page.locator('#empty').isVisible());
});

const DIFFERENCE = ['diff',
  textFile('main;grows 10\nmain;goes 30\nmain;stays 10\n'), textFile('main;grows 90\nmain;stays 10\n')];
pageTest('of a difference is red and blue', DIFFERENCE, async (view, page) => {
  const [grows, goes] = [await view.colour(2, 0.3), await view.colour(2, 0.8)];
  assert.ok(grows.red > grows.blue + 50 && goes.blue > goes.red + 50);
  assert.equal((await view.at(2, 0.3)).Change, '+80 samples (+800.00%)');
  assert.equal((await view.at(2, 0.8)).Change, '−30 samples (gone)');
  assert.equal((await view.at(2, 0.95)).Change, 'no change');
  await page.selectOption('#widths', 'base');
  assert.equal((await view.at(2, 0.5)).name, 'goes');
});

pageTest('of a normalised difference scales the base', [...DIFFERENCE, '--normalize'], async (view, page) => {
  assert.equal(await view.text('#focus'), 'all · no change');
  assert.equal((await view.at(2, 0.3)).Change, '+70 samples (+350.00%)');
  await page.click('#normalize');
  assert.equal(await view.text('#focus'), 'all · +50 samples (+100.00%)');
});

const UNLIKE = ['diff', textFile('a 1\nb 3\n'),
  textFile(['a', 'b'].map((name) => `t 7/7 1.000000: 100 cpu-cycles:\n\t10 ${name} (/app)\n\n`).join(''))];
pageTest('of unlike events compares their shares', UNLIKE, async (view) => {
  assert.match(await view.text('#subtitle'), /cycles · the base is samples, scaled/);
  assert.equal((await view.at(1, 0.9)).Change, '+50 cpu-cycles (+100.00%)');
});
