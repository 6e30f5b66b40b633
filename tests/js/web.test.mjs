// The web app as the package has it, in Chromium and in Firefox. Its figures are checked against the native command's.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import zlib from 'node:zlib';
import {BROWSERS, needingBrowser, sharedBrowser} from '../viewers/browser.mjs';
import {HOSTILE_NAMES, corpus} from '../viewers/support.mjs';
import {ViewerPage, numberIn} from '../viewers/viewer_page.mjs';
import {
  BUILD_IDS,
  DIALECTS,
  MAPPING,
  OBFUSCATED,
  PACKAGE,
  hardNames,
  native,
  newFolder,
  serve,
  unpacked,
} from './support.mjs';

const [PERF, DEMO, SLOWER, SYMFS] = ['perf/demo.data', 'simpleperf/demo.data', 'simpleperf/slower.data', 'symfs'].map(
  corpus,
);
const BINARIES = Object.keys(BUILD_IDS).map((name) => corpus(`symfs/demo/${name}`));

// A plain static server, with no header but the type. /probe stands for anywhere that data could be sent to.
const probes = [];
const SERVER = await serve(({url}, response) => {
  const file = path.join(PACKAGE, url.replace(/\/$/, '/index.html'));
  const type = {'.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css'}[path.extname(file)] ?? 'text/plain';
  if (url === '/probe') probes.push(url);
  if (url === '/blank.html')
    return response.writeHead(200, {'content-type': type}).end('<!doctype html><link rel=icon href=data:,>');
  if (!fs.existsSync(file)) return response.writeHead(404).end();
  response.writeHead(200, {'content-type': type}).end(fs.readFileSync(file));
});

function fileOf(name, content) {
  const file = path.join(newFolder(), name);
  fs.writeFileSync(file, content);
  return file;
}

class AppPage extends ViewerPage {
  async start(fragment = '') {
    await this.page.goto(`${SERVER}web/${fragment}`);
    await this.page.waitForFunction(() => document.querySelector('#readable').textContent);
  }

  /** Does something, and waits for the work that it starts to end. */
  async finish(act) {
    await this.page.evaluate(() => {
      const busy = document.querySelector('#busy');
      window.hasFinished = false;
      new MutationObserver((_, observer) => (window.hasFinished = busy.hidden) && observer.disconnect()).observe(busy, {
        attributes: true,
      });
    });
    await act();
    await this.page.waitForFunction(() => window.hasFinished, {timeout: 60_000});
  }

  pick(picker, ...files) {
    return this.finish(async () => (await this.page.$(`#pick-${picker}`)).uploadFile(...files));
  }

  drop(target, ...files) {
    return this.finish(() =>
      this.page.$eval(
        target,
        (zone, contents) => {
          const dataTransfer = new DataTransfer();
          for (const [name, base64] of contents)
            dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (one) => one.charCodeAt(0))], name));
          for (const type of ['dragover', 'drop'])
            zone.dispatchEvent(new DragEvent(type, {dataTransfer, bubbles: true, cancelable: true}));
        },
        files.map((file) => [path.basename(file), fs.readFileSync(file, 'base64')]),
      ),
    );
  }

  /** Clicks a button that may be in the closed panel. */
  act(selector) {
    return this.finish(() => this.page.$eval(selector, (button) => button.click()));
  }

  message() {
    return this.page.$eval('#message', ({hidden, firstElementChild}) => (hidden ? '' : firstElementChild.textContent));
  }

  async functions() {
    await this.use('Functions', 'nav button');
    const table = await this.table('Functions'),
      titles = await this.texts('th');
    return table.map((cells) => Object.fromEntries(titles.map((title, index) => [title, cells[index]]).reverse()));
  }

  /** The table of functions has the names and weights of `perfconv top` with these arguments. */
  async assertIsTop(...args) {
    const [{unit, rows}] = JSON.parse(native(['top', '--json', '--rows', '100000', ...args])).events;
    const shown = (value) => (unit === 'nanoseconds' ? Math.round(value / 1e3) / 1e3 : value);
    assert.equal(await this.message(), '');
    await this.use('Functions', 'nav button');
    const nameAt = (await this.texts('th')).indexOf('Function'),
      table = await this.table('Functions');
    assert.ok(rows.length > 0);
    assert.deepEqual(
      table.map((cells) => String([cells[nameAt], numberIn(cells[1]), numberIn(cells[3])])).sort(),
      rows.map(({name, self, total}) => String([name, shown(self), shown(total)])).sort(),
    );
  }

  /** Returns the name and the content that the page gives the browser to save. */
  async download(format) {
    await this.page.evaluate(() => {
      const create = URL.createObjectURL;
      URL.createObjectURL = (blob) => create((window.savedContent = blob));
      HTMLAnchorElement.prototype.click = function () {
        window.savedName = this.download;
      };
    });
    await this.page.click('#open-download');
    await (await this.page.waitForSelector(`dialog[open] [value=${format}]`)).click();
    await this.finish(() => this.page.click('dialog .primary'));
    const [name, bytes] = await this.page.evaluate(async () => [
      window.savedName,
      [...new Uint8Array(await window.savedContent.arrayBuffer())].join(),
    ]);
    return {name, content: unpacked(Buffer.from(bytes.split(',')))};
  }
}

const cases = [];
const appTest = (name, use) => cases.push({name, use});

appTest('shows the demo, each dialect and a merge, with the figures of top', async (app) => {
  await app.start();
  await app.finish(() => app.use('Try a demo'));
  await app.assertIsTop(DEMO);
  for (const file of DIALECTS.map(corpus)) {
    await app.drop('body', file);
    await app.assertIsTop(file);
  }
  await app.use('Inputs', 'nav button');
  const {kernel, app: appName} = JSON.parse(native(['info', '--json', corpus(DIALECTS[2])]));
  const facts = await app.texts('.inputs dd');
  assert.ok(facts.includes(kernel) && facts.includes(appName), String(facts));
  await app.pick('profiles', DEMO, SLOWER);
  await app.assertIsTop(DEMO, SLOWER);
});

appTest('takes a range of time from the address', async (app) => {
  await app.start('#time=0.05,0.15');
  await app.pick('profiles', DEMO);
  await app.assertIsTop(DEMO, '--time', '0.05,0.15');
});

appTest('lists the modules without names, and names them from libraries, an archive and a mapping', async (app) => {
  const missing = async () => (await app.texts('#unnamed code')).filter((id) => Object.values(BUILD_IDS).includes(id));
  await app.start();
  await app.pick('profiles', PERF);
  assert.deepEqual(await missing(), Object.values(BUILD_IDS));
  await app.drop('body', BINARIES[1]);
  assert.deepEqual(await missing(), [BUILD_IDS.demo]);
  await app.act('#symbols button');
  assert.deepEqual(await missing(), Object.values(BUILD_IDS));

  const zip = path.join(newFolder(), 'symbols.zip');
  execFileSync('cmake', ['-E', 'tar', 'cf', zip, '--format=zip', 'demo'], {cwd: SYMFS});
  await app.drop('body', zip);
  assert.deepEqual(await missing(), []);
  await app.assertIsTop(PERF, '--symdir', SYMFS);

  const pipe = corpus('perf/pipe.data'); // It has no build ids.
  await app.drop('body', pipe, ...BINARIES);
  await app.assertIsTop(pipe);
  for (const file of BINARIES) {
    await app.page.$eval('#pick-module', (input) => (input.click = () => {})); // No dialog.
    await app.page.$eval('#unnamed .choose', (button) => button.click());
    await app.pick('module', file);
  }
  await app.assertIsTop(pipe, '--symfs', SYMFS);

  const stacks = fileOf('app.folded', OBFUSCATED),
    mapping = fileOf('r8.txt.gz', zlib.gzipSync(MAPPING));
  await app.drop('body', mapping, stacks);
  assert.deepEqual(
    (await app.functions()).map((row) => row.Function),
    ['shop.Basket.total', 'main'],
  );
  await app.drop('body', stacks); // Another build, for all that the page knows.
  await app.assertIsTop(stacks);
});

appTest('takes a folder, and symbols that come first', async (app, page, browser) => {
  await app.start();
  if (browser === 'chromium') {
    const session = await page.createCDPSession(),
      data = {items: [], files: [SYMFS], dragOperationsMask: 1};
    await app.finish(async () => {
      for (const type of ['dragEnter', 'dragOver', 'drop'])
        await session.send('Input.dispatchDragEvent', {type, x: 300, y: 300, data});
    });
  } else {
    // Firefox cannot be made to drag from outside.
    await app.finish(() =>
      page.$eval(
        '#pick-folder',
        (input, contents) => {
          const transfer = new DataTransfer();
          contents.forEach((base64, index) =>
            transfer.items.add(new File([Uint8Array.from(atob(base64), (one) => one.charCodeAt(0))], `${index}.so`)),
          );
          Object.assign(input, {files: transfer.files}).dispatchEvent(new Event('change'));
        },
        BINARIES.map((file) => fs.readFileSync(file, 'base64')),
      ),
    );
  }
  assert.match(await app.message(), /Now drop a recording/);
  await app.pick('profiles', PERF);
  await app.assertIsTop(PERF, '--symdir', SYMFS);
});

appTest('compares two profiles, with the figures of diff', async (app) => {
  async function assertIsDiff(base, changed) {
    const [{functions}] = JSON.parse(native(['diff', '--json', base, changed])).events,
      rows = await app.functions();
    assert.ok(functions.length > 2);
    for (const expected of functions) {
      const row = rows.find(({Function: name}) => name === expected.name);
      assert.deepEqual(
        [row.Base, row.New].map(numberIn),
        [expected.base / 1e6, expected.new / 1e6],
        JSON.stringify(row),
      );
    }
  }
  await app.start();
  await app.pick('profiles', DEMO);
  await app.drop('#drop-new', SLOWER);
  await assertIsDiff(DEMO, SLOWER);
  assert.deepEqual(await app.download('pprof'), {
    name: 'diff.pb.gz',
    content: native(['diff', DEMO, SLOWER, '--to', 'pprof']),
  });
  await app.act('#swap');
  await assertIsDiff(SLOWER, DEMO);
});

appTest('downloads what the command writes', async (app) => {
  await app.start();
  await app.pick('profiles', PERF, ...BINARIES);
  for (const [to, name] of [
    ['pprof', 'demo.pb.gz'],
    ['hiperf', 'demo.hiperf.data'],
  ]) {
    assert.deepEqual(await app.download(to), {name, content: native([PERF, '--symdir', SYMFS, '--to', to])});
  }
  await app.pick('profiles', DEMO);
  const {name, content} = await app.download('perf'),
    [ours, theirs] = [newFolder(), newFolder()];
  assert.equal(name, 'demo.perf.data.tar');
  execFileSync('tar', ['x'], {cwd: ours, input: content});
  native([DEMO, '--to', 'perf', '-o', path.join(theirs, 'demo.perf.data')]);
  execFileSync('diff', ['-r', '-x', '.*', ours, theirs]);
});

appTest('shows what was saved of a damaged file, explains any other, and stays usable', async (app) => {
  const cut = fileOf('cut.data', fs.readFileSync(PERF).subarray(0, 15_000));
  await app.start();
  await app.pick('profiles', fileOf('photo.bin', Buffer.alloc(999, 1)));
  assert.match(await app.message(), /^This is no profile.*photo\.bin/);
  await app.pick('profiles', cut);
  assert.match(await app.text('.alert'), /cut\.data/);
  await app.assertIsTop(cut);
  await app.pick('profiles', fileOf('deep.folded', `${'f;'.repeat(2_000_000)}g 1\n`));
  assert.match(await app.message(), /^This is too large for the browser.*deep\.folded/);
  await app.use('Dismiss');
  await app.assertIsTop(cut);
});

appTest('shows progress, and can be cancelled', async (app, page) => {
  await app.start();
  await app.pick('profiles', DEMO);
  await app.finish(() =>
    page.evaluate(() => {
      const part = new Blob(['main;work 1\n'.repeat(100_000)]),
        dataTransfer = new DataTransfer();
      const [, cancel, , amount] = document.querySelector('#busy').children;
      new MutationObserver(() => / of 240 MB/.test(amount.textContent) && cancel.click()).observe(amount, {
        childList: true,
      });
      dataTransfer.items.add(new File(Array(200).fill(part), 'long.folded'));
      dispatchEvent(new DragEvent('drop', {dataTransfer}));
    }),
  );
  await app.assertIsTop(DEMO);
  await app.pick('profiles', SLOWER);
  await app.assertIsTop(SLOWER);
});

appTest('demangles within the small stack of a worker', async (app, page, browser) => {
  const file = fileOf('names.folded', hardNames(100, 1000, 50_000));
  await app.start();
  await app.pick('profiles', file);
  await app.assertIsTop(file);
  if (browser !== 'chromium') return; // Firefox has room for any.
  await app.pick('profiles', fileOf('deep.folded', hardNames(6000)));
  assert.match(await app.message(), /nests too deeply/);
  await app.pick('profiles', DEMO);
  await app.assertIsTop(DEMO);
});

appTest('keeps names as text', async (app, page) => {
  const markup = '<img src=x onerror=alert(1)>',
    recording = fs.readFileSync(PERF, 'latin1').replaceAll('/demo/libnoise.so', '/<img src=x>xx.so');
  await app.start();
  await app.drop(
    'body',
    fileOf(markup, Buffer.from(recording, 'latin1')),
    fileOf(`${markup}.so`, fs.readFileSync(BINARIES[0])),
  );
  assert.deepEqual([await app.texts('#profiles span'), await app.texts('#symbols span')], [[markup], [`${markup}.so`]]);
  assert.ok((await app.texts('#unnamed span')).includes('/<img src=x>xx.so'));
  await app.drop('body', fileOf('names.folded', `${HOSTILE_NAMES.join(';')} 1\n`));
  assert.deepEqual((await app.functions()).map((row) => row.Function).sort(), HOSTILE_NAMES.toSorted());
  await app.drop('body', fileOf(markup, Buffer.alloc(99, 1)));
  assert.ok((await app.message()).includes(markup));
  assert.equal(await page.$('img'), null);
});

appTest('may make no connection, and neither may its worker', async (app, page) => {
  await page.evaluateOnNewDocument(() => {
    window.Worker = class extends Worker {
      constructor(address, options) {
        super((window.workerAddress = address), options);
      }
    };
  });
  await app.start();
  page.removeAllListeners('pageerror'); // Firefox tells of each refusal.
  const outcomes = await page.evaluate(async (probe) => {
    const {workerAddress} = window,
      code = `fetch('${probe}').then(() => 'sent', () => 'refused').then(postMessage)`;
    const worker = new Worker(URL.createObjectURL(new Blob([code], {type: 'text/javascript'})), {type: 'module'});
    const fromWorker = new Promise((resolve) => (worker.onmessage = ({data}) => resolve(data)));
    return [
      workerAddress.slice(0, 5),
      await fetch(probe).then(
        () => 'sent',
        () => 'refused',
      ),
      await fromWorker,
    ];
  }, `${SERVER}probe`);
  assert.deepEqual([outcomes, probes], [['blob:', 'refused', 'refused'], []]);
});

appTest('the package works in a plain page, with a stream, a provider and a profile', async (app, page) => {
  await page.goto(`${SERVER}blank.html`);
  const base64 = (file) => fs.readFileSync(file, 'base64');
  const store = Object.fromEntries(Object.values(BUILD_IDS).map((id, index) => [id, base64(BINARIES[index])]));
  const top = await page.evaluate(
    async (recording, binaries) => {
      const {read} = await import('/src/browser/index.js'),
        bytes = (text) => Uint8Array.from(atob(text), (one) => one.charCodeAt(0));
      const profile = await read(new Blob([bytes(recording)]).stream(), {
        noFiles: true,
        provider: async ({buildId}) => binaries[buildId] && bytes(binaries[buildId]),
      });
      return profile.top();
    },
    base64(PERF),
    store,
  );
  assert.deepEqual(top, JSON.parse(native(['top', '--json', PERF, '--symdir', SYMFS])));
});

for (const browser of BROWSERS) {
  const withPage = sharedBrowser(browser);
  for (const {name, use} of cases) {
    test(`${browser}: ${name}`, needingBrowser(browser), () =>
      withPage((page) => use(new AppPage(page), page, browser)),
    );
  }
}
