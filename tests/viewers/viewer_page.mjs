// perfconv's own viewer in a browser, used as a person would: by pointer and keys, reading what is on the page.
import assert from 'node:assert/strict';
import {pathToFileURL} from 'node:url';
import {convert, corpus, run} from './support.mjs';

const ROW = 20;

/** What `perfconv top` or `diff` says of the first event. */
export const commandJson = (command, ...args) =>
  JSON.parse(run(process.env.PERFCONV, [command, '--json', '--rows', '100000', '--symfs', corpus('symfs'), ...args]))
    .events[0];

/** The number in a text such as "~ −1,234.500 ms". A dash stands for none. */
export const numberIn = (text) => Number(text.replace('−', '-').replace(/[^\d.-]/g, ''));

/** A place in a graph is a row and a fraction of the width. */
export class ViewerPage {
  constructor(page) {
    this.page = page;
  }

  /** Makes a page with these arguments of perfconv, and opens it. */
  open(...args) {
    return this.visit(pathToFileURL(convert('.html', ...args)).href);
  }

  async visit(url) {
    await this.page.goto('about:blank');
    await this.page.goto(url);
    await this.page.waitForSelector('.stage .view');
  }

  /** Returns once the page has drawn. The browsers ask for reduced motion, so a zoom takes one frame. */
  settle() {
    return this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  }

  address() {
    return this.page.evaluate(() => location.href);
  }

  /** Goes through the history, and waits for the page to follow. */
  step(distance) {
    return this.page.evaluate(
      (by) =>
        new Promise((done) => {
          addEventListener('hashchange', () => done(), {once: true});
          history.go(by);
        }),
      distance,
    );
  }

  text(selector) {
    return this.page.$eval(selector, (found) => found.innerText.replace(/\s+/g, ' ').trim());
  }

  texts(selector) {
    return this.page.$$eval(selector, (found) => found.map(({textContent}) => textContent));
  }

  bounds(selector) {
    return this.page.$eval(selector, (found) => found.getBoundingClientRect().toJSON());
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Clicks the element with that text. */
  async use(text, selector = 'button') {
    const index = (await this.texts(selector)).indexOf(text);
    assert.ok(index >= 0, `no ${selector} is called ${text}`);
    await (await this.page.$$(selector))[index].click();
  }

  /** Chooses the last entry of a menu that begins so. */
  async choose(label, start) {
    const menu = `select[aria-label="${label}"]`;
    const value = await this.page.$eval(
      menu,
      ({options}, text) => [...options].findLast((option) => option.text.startsWith(text)).value,
      start,
    );
    await this.page.select(menu, value);
  }

  /** Returns what the page says of the matches. */
  async search(query) {
    await this.page.$eval(
      'input[type=search]',
      (field, value) => {
        Object.assign(field, {value}).dispatchEvent(new Event('input'));
      },
      query,
    );
    return this.text('.matched');
  }

  async place(row, fraction, graph = '.graph') {
    await this.settle();
    const {x, top, bottom, width} = await this.bounds(`${graph} canvas`);
    const fromRoot = (row + 0.5) * ROW;
    return [Math.round(x + width * fraction), Math.round(graph === '.callers' ? bottom - fromRoot : top + fromRoot)];
  }

  async click(row, fraction, {graph, ...options} = {}) {
    await this.page.mouse.click(...(await this.place(row, fraction, graph)), options);
  }

  /** The tooltip's name, figure and rows, or null. */
  async at(row, fraction, graph = '.graph') {
    const [x, y] = await this.place(row, fraction, graph);
    await this.page.mouse.move(x, y - 1);
    await this.page.mouse.move(x, y);
    return this.page.$eval(`${graph} .tooltip`, (tip) =>
      tip.hidden
        ? null
        : {
            name: tip.firstChild.textContent,
            figure: tip.querySelector('.figure')?.textContent,
            ...Object.fromEntries(
              [...tip.querySelectorAll('dt')].map((dt) => [dt.textContent, dt.nextSibling.textContent]),
            ),
          },
    );
  }

  /** The colours of a short run of pixels at the top of a box, above its label. */
  async colours(row, fraction) {
    await this.settle();
    return this.page.$eval(
      '.graph canvas',
      (canvas, x, y) => {
        const {data} = canvas.getContext('2d').getImageData(canvas.width * x, y, 6, 1);
        return Array.from({length: 6}, (_, i) => ({red: data[4 * i], green: data[4 * i + 1], blue: data[4 * i + 2]}));
      },
      fraction,
      row * ROW + 2,
    );
  }

  async colour(row, fraction) {
    return (await this.colours(row, fraction))[0];
  }

  /** The texts that the graph draws, with their places. */
  async labels() {
    await this.settle();
    await this.page.evaluate(() => {
      const canvas = document.querySelector('.graph canvas');
      const context = canvas.getContext('2d');
      const {clearRect, fillText} = CanvasRenderingContext2D.prototype;
      context.clearRect = (...args) => {
        canvas.drawn = [];
        clearRect.apply(context, args);
      };
      context.fillText = (text, x, ...args) => {
        canvas.drawn.push({text, x});
        fillText.call(context, text, x, ...args);
      };
      canvas.closest('.flames').dispatchEvent(new Event('scroll'));
    });
    await this.settle();
    return this.page.$eval('.graph canvas', ({drawn}) => drawn);
  }

  /** Each row as the texts of its cells, but a function under its whole name. */
  table(label) {
    return this.page.$$eval(
      `table[aria-label="${label}"] tbody tr`,
      (rows, isOfModules) =>
        rows.map(({cells}) =>
          [...cells].map((cell) => (!isOfModules && cell.querySelector('button')?.title) || cell.textContent),
        ),
      label === 'Modules',
    );
  }

  /** Drags across the strips, between two fractions of their width. */
  async dragRange(from, to) {
    await this.settle();
    const {x, y, width} = await this.bounds('.lane canvas');
    const {mouse} = this.page;
    await mouse.move(Math.round(x + width * from), Math.round(y + 5));
    await mouse.down();
    await mouse.move(Math.round(x + width * to), Math.round(y + 5), {steps: 2});
    await mouse.up();
  }

  /** As --time takes it. */
  range() {
    return this.page.$$eval('.fields input', (fields) => fields.map(({value}) => value).join());
  }
}
