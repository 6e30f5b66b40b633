// The page of `--to flamegraph` in Chromium and in Firefox. Its figures are checked against the command's tables.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import test from 'node:test';
import {fileURLToPath, pathToFileURL} from 'node:url';
import {BROWSERS, needingBrowser, sharedBrowser} from './browser.mjs';
import {HOSTILE_NAMES, convert, corpus, expectedEvents, run, scratch, textFile} from './support.mjs';
import {ViewerPage, commandJson, numberIn} from './viewer_page.mjs';

const DIALECTS = ['perf/demo.data', 'simpleperf/demo.data', 'hiperf/app.data'].map(corpus);
const [DEMO, SLOWER, OFFCPU, TRACEPOINT] = ['demo', 'slower', 'offcpu', 'tracepoint'].map((name) =>
  corpus(`simpleperf/${name}.data`),
);
const STACKS = textFile('main;parse;lex 40\nmain;parse 20\nmain;draw;lex 10\nmain;draw;operator[] 20\nidle 10\n');

const cases = [];
const pageTest = (name, use) => cases.push({name, use});

/** As the page's tables show it: time in milliseconds. */
const shown = (value, unit) => (unit === 'nanoseconds' ? Math.round(value / 1e3) / 1e3 : value);
const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();

/** The open table of functions or modules has the rows of `perfconv top` with these arguments. */
async function assertTableIsTop(view, label, ...args) {
  const {unit, rows} = commandJson('top', ...args);
  const table = await view.table(label);
  const nameAt = (await view.texts('th')).indexOf(label.slice(0, -1));
  assert.ok(rows.length > 0);
  assert.deepEqual(
    sorted(table.map((cells) => [cells[nameAt], numberIn(cells[1]), numberIn(cells[3])])),
    sorted(rows.map(({name, self, total}) => [name, shown(self, unit), shown(total, unit)])),
  );
  for (const cells of table) {
    const row = rows.find(({name, total}) => name === cells[nameAt] && shown(total, unit) === numberIn(cells[3]));
    assert.ok(Math.abs(numberIn(cells[2]) - row.total_percent) < 0.0051, cells[nameAt]);
  }
}

// ---- The graph ----

pageTest('tells of a box, zooms and inverts', async (view, page) => {
  await view.open(STACKS);
  assert.deepEqual(await view.at(2, 0.3), {
    name: 'parse',
    figure: '60.00% 60 samples',
    Self: '20.00% · 20 samples',
    'Of caller': '66.67%',
    Category: 'Native',
  });
  assert.equal(await view.at(3, 0.5), null);
  await view.click(2, 0.75);
  assert.equal(await view.text('.focus'), 'draw 30.00% 30 samples');
  assert.equal((await view.at(3, 0.05)).name, 'operator[]');
  for (const [key, name] of [
    ['ArrowLeft', 'parse'],
    ['ArrowDown', 'lex'],
    ['ArrowUp', 'parse'],
    ['Escape', 'all'],
  ]) {
    await view.press(key);
    assert.equal(await view.text('.focus b'), name);
  }
  await view.at(1, 0.99);
  await page.keyboard.down('Control');
  for (let i = 0; i < 3; i++) await page.mouse.wheel({deltaY: -100});
  await page.keyboard.up('Control');
  assert.equal((await view.at(1, 0.8)).name, 'idle');
  await view.use('Reset zoom');
  assert.equal((await view.at(1, 0.8)).name, 'main');

  await view.use('Inverted');
  assert.equal((await view.at(1, 0.1)).figure, '50.00% 50 samples');
  assert.equal((await view.at(2, 0.45)).name, 'draw');
  const light = await view.colour(1, 0.3);
  await view.press('t');
  assert.ok((await view.colour(1, 0.3)).green < light.green - 50);
});

pageTest('ends an animated zoom at its target', async (view, page) => {
  await view.open(STACKS);
  await page.evaluate(() => (window.matchMedia = () => ({matches: false})));
  await view.click(2, 0.75);
  for (let tries = 0; (await view.at(2, 0.002))?.name !== 'draw'; tries++) assert.ok(tries < 1000);
});

pageTest('says what is too narrow, or that there is nothing', async (view) => {
  await view.open(
    textFile(`main;large 5000\n${Array.from({length: 50}, (_, i) => `main;small;f${i + 10} 1\n`).join('')}`),
  );
  assert.equal((await view.at(3, 0.995)).name, '50 narrow subtrees');
  assert.equal(await view.text('.narrow'), '50 subtrees too narrow to draw');
  await view.click(3, 0.995);
  assert.equal((await view.at(3, 0.99)).name, 'f59');
  await view.open(DEMO, '--time', '5,6');
  assert.equal(await view.text('.stage'), 'There are no samples to show.');
});

pageTest('searches for literal text, or on request for a pattern', async (view) => {
  await view.open(textFile('main;[kernel.kallsyms] 11\nmain;operator+;operator+ 4\nmain;operator() 20\nmain;lex 65\n'));
  assert.equal(await view.search('[kernel.kallsyms]'), '1 function matched: 11.00% of all');
  assert.equal(await view.search('OPERATOR+'), '1 function matched: 4.00% of all');
  assert.equal(await view.search('^lex|kernel'), 'No match');
  await view.use('.*');
  assert.equal(await view.text('.matched'), '2 functions matched: 76.00% of all');
  const [match, other] = [await view.colour(2, 0.3), await view.colour(1, 0.3)];
  assert.ok(match.blue > match.green + 50 && Math.abs(other.blue - other.green) < 10);
  await view.click(2, 0.3);
  assert.match(await view.text('.matched'), /76\.00% of all, 100\.00% of the zoom$/);
  assert.equal(await view.search('operator['), 'Not a valid pattern');
});

pageTest('points to matches that are out of view, and goes to the heaviest', async (view, page) => {
  const deep = Array.from({length: 80}, (_, i) => `f${i}`).join(';');
  await view.open(textFile(`a;${deep};other 50\nb;${deep};wanted 30\nwanted 20\n`));
  await page.type('input[type=search]', 'wanted');
  await view.settle();
  const isMarked = await page.$eval('.graph canvas', (canvas) =>
    [0.25, 0.65].map((x) => {
      const [, green, blue] = canvas.getContext('2d').getImageData(canvas.width * x, canvas.height - 2, 1, 1).data;
      return blue > green + 50;
    }),
  );
  assert.deepEqual(isMarked, [false, true]);
  await view.press('Enter');
  assert.equal(await view.text('.focus'), 'wanted 30.00% 30 samples');
  assert.ok((await view.labels()).some(({text}) => text === 'wanted'));
});

pageTest('draws the short names of top, and finds what it draws', async (view) => {
  const names = [
    'void game::World<float>::step<int>(int) const',
    'com.example.app.Cache.<init>',
    'game::Less::operator()(int, int) const',
    'net/http.(*Server).Serve',
  ];
  await view.open(textFile(`${names.map((name) => `${name} 30\n`).join('')}a_name_too_long_for_its_box 8\n`));
  const labels = (await view.labels()).map(({text}) => text).slice(1);
  assert.deepEqual(labels.slice(0, 4).sort(), ['(*Server).Serve', 'Cache.<init>', 'Less::operator()', 'World::step']);
  assert.match(labels[4], /^a_na.*…$/);
  for (const label of labels) assert.match(await view.search(label), /^1 function matched/, label);
});

pageTest("keeps a process's label whole and in place at every zoom", async (view) => {
  const sample = (name) => `com.example.app 7/7 1.000000: 1 cycles:\n\t10 ${name} (/app)\n\n`;
  await view.open(textFile(sample('f') + sample('g')), '--tagroot', 'comm');
  const [, label] = await view.labels();
  assert.match(label.text, /com\.example\.app/);
  await view.click(2, 0.75);
  assert.deepEqual((await view.labels())[1], label);
});

// ---- Tables, the sandwich and time ----

for (const recording of DIALECTS) {
  pageTest(`has the figures of top and --time for ${path.relative(corpus(''), recording)}`, async (view) => {
    await view.open(recording);
    await view.use('Modules');
    await assertTableIsTop(view, 'Modules', recording, '--by', 'module');
    await view.use('Functions');
    await assertTableIsTop(view, 'Functions', recording);
    const all = await view.text('.focus');
    await view.dragRange(0.2, 0.55);
    assert.notEqual(await view.text('.focus'), all);
    await assertTableIsTop(view, 'Functions', recording, '--time', await view.range());
    await view.use('Clear');
    const tid = (await view.texts('.lane .quiet')).at(-1);
    await view.use(tid, '.lane .quiet');
    await assertTableIsTop(view, 'Functions', recording, '--tid', tid);
  });
}

pageTest('selects a typed range to the microsecond, and a magnified one', async (view, page) => {
  const at = (time, name) => `t 7/7 ${time}: 1 cycles:\n\t10 ${name} (/app)\n\n`;
  const input = textFile(
    at('1.000000000', 'first') +
      at('5.999999999', 'before') +
      at('6.000000000', 'from') +
      at('6.029999999', 'last') +
      at('6.030000000', 'after') +
      at('11.000000000', 'end'),
  );
  await view.open(input);
  await view.use('Functions');
  await page.type('.fields input', '5');
  await view.press('Tab');
  await page.keyboard.type('5.03\n');
  assert.equal(await view.text('.length'), '30 ms selected');
  assert.deepEqual((await view.table('Functions')).map((cells) => cells[4]).sort(), ['from', 'last']);
  await assertTableIsTop(view, 'Functions', input, '--time', '5,5.03');
  await view.use('Magnify');
  await view.dragRange(0.5, 0.95);
  assert.deepEqual((await view.table('Functions')).map((cells) => cells[4]).sort(), ['after', 'last']);
});

pageTest("draws each thread's activity where it was", async (view, page) => {
  const at = (tid, ms) => `t 7/${tid} ${(1 + ms / 1000).toFixed(6)}: 1000000 cpu-clock:\n\t10 f (/app)\n\n`;
  await view.open(textFile(Array.from({length: 100}, (_, ms) => at(ms < 70 ? 7 : 8, ms)).join('')));
  await view.settle();
  const busy = await page.$$eval('.lane canvas', (strips) =>
    strips.map((strip) =>
      [0.3, 0.65, 0.75, 0.9].map((x) => strip.getContext('2d').getImageData(strip.width * x, 3, 1, 1).data[3] > 0),
    ),
  );
  assert.deepEqual(busy, [
    [true, true, true, true],
    [true, true, false, false],
    [false, false, true, true],
  ]);
});

pageTest('has each event, and a range of a merge', async (view) => {
  await view.open(TRACEPOINT);
  for (const {name, samples} of expectedEvents('simpleperf/tracepoint.data')) {
    await view.choose('Event', name);
    assert.match(await view.text('.focus'), new RegExp(` ${samples} samples$`));
  }
  await view.open(DEMO, SLOWER);
  assert.equal(await view.text('.subtitle'), '2 inputs merged: demo.data, slower.data');
  await view.use('Functions');
  await view.dragRange(0.1, 0.4);
  await assertTableIsTop(view, 'Functions', DEMO, SLOWER, '--time', await view.range());
});

pageTest('sorts its tables, and narrows them', async (view) => {
  const names = async () => (await view.table('Functions')).map((cells) => cells[4]).join(' ');
  await view.open(STACKS);
  await view.click(2, 0.75);
  await view.use('Functions');
  assert.equal(await names(), 'lex parse operator[] idle main draw');
  await view.use('Total %');
  assert.equal(await names(), 'main parse lex draw operator[] idle');
  await view.use('Function');
  await view.use('Function');
  assert.equal(await names(), 'parse operator[] main lex idle draw');
  await view.search('le');
  assert.equal(await names(), 'lex idle');
  await view.use('Only the zoom: draw', 'label');
  assert.deepEqual(await view.table('Functions'), [['33.33%', '10', '33.33%', '10', 'lex']]);
});

pageTest('shows callers and callees from a box or a row, and counts a recursion once', async (view) => {
  await view.open(textFile('main;a;walk;walk;leaf 50\nmain;b;walk 30\nmain;b;walk;other 10\nidle 10\n'));
  await view.click(3, 0.1, {button: 'right'});
  await view.use('Callers, callees and lines');
  assert.equal(await view.text('.subject'), 'walk Total 90.00% 90 samples Self 30.00% 30 samples');
  assert.deepEqual(await view.table('Callers'), [
    ['50.00%', '50', 'a'],
    ['40.00%', '40', 'b'],
  ]);
  assert.deepEqual(await view.table('Callees'), [
    ['50.00%', '50', 'walk'],
    ['10.00%', '10', 'other'],
  ]);
  assert.equal((await view.at(2, 0.1, '.callees')).name, 'leaf');
  await view.click(1, 0.9, {graph: '.callers'});
  assert.equal(await view.text('.subject h2'), 'b');
  await view.use('Functions');
  await view.use('leaf');
  assert.deepEqual(await view.table('Callers'), [['50.00%', '50', 'walk']]);
});

pageTest('has the hot lines of top', async (view) => {
  await view.open(DEMO);
  await view.use('Functions');
  await view.use('Renderer::shade');
  const expected = commandJson('top', DEMO, '--by', 'line').rows.filter((row) =>
    row.function?.includes('Renderer::shade'),
  );
  assert.ok(expected.length > 1);
  assert.deepEqual(
    sorted((await view.table('Hot lines')).map(([self, , total, line]) => [self, numberIn(total), line])),
    sorted(expected.map((row) => [`${row.self_percent.toFixed(2)}%`, row.total / 1e6, `demo.cpp:${row.line}`])),
  );
});

pageTest('marks waiting, and parts it from running', async (view) => {
  const isHatched = async (fraction) => new Set((await view.colours(0, fraction)).map(({red}) => red)).size > 1;
  await view.open(OFFCPU);
  assert.deepEqual([await isHatched(0.1), await isHatched(0.9)], [false, true]);
  await view.use('Functions');
  await assertTableIsTop(view, 'Functions', OFFCPU);
  await view.choose('Running or waiting', 'Waiting only');
  await assertTableIsTop(view, 'Functions', OFFCPU, '--trace-offcpu', 'off-cpu');
  await view.choose('Running or waiting', 'Running only');
  await assertTableIsTop(view, 'Functions', OFFCPU, '--event', 'cpu-clock');
});

// ---- The address, and copies of the page ----

pageTest('keeps event, thread, zoom, search and range in its address', async (view, page) => {
  const seen = async () => [
    await view.text('.focus'),
    await view.text('.matched'),
    await view.range(),
    await page.$$eval('select, input[type=search]', (controls) => controls.map(({value}) => value)),
  ];
  await view.open(OFFCPU);
  const steps = [await seen()];
  for (const act of [
    () => view.choose('Event', 'cpu-clock'),
    () => view.choose('Thread', 'demo'),
    () => view.dragRange(0.05, 0.3),
    () => view.click(3, 0.05),
    () => page.type('input[type=search]', 'blend'),
  ]) {
    await act();
    steps.push(await seen());
    assert.notDeepEqual(steps.at(-1), steps.at(-2));
  }
  const address = await view.address();
  for (const earlier of steps.slice(0, -1).reverse()) {
    await view.step(-1);
    assert.deepEqual(await seen(), earlier);
  }
  await view.step(steps.length - 1);
  await page.reload();
  assert.deepEqual(await seen(), steps.at(-1));
  await view.visit(address);
  assert.deepEqual(await seen(), steps.at(-1));
  await view.visit(address.replace(/#.*/, '#event=x&thread=1/2&time=3,1&zoom=a.b&magnify=9&view=__proto__&state=%'));
  assert.deepEqual(await seen(), steps[0]);
});

pageTest('works when the browser has saved it', async (view, page) => {
  await view.open(STACKS);
  await view.click(2, 0.75);
  const saved = path.join(scratch, 'saved.html');
  fs.writeFileSync(saved, await page.content());
  await view.visit(pathToFileURL(saved).href);
  assert.deepEqual(await view.texts('h1'), ['Profile']);
  assert.equal((await view.at(2, 0.3)).name, 'parse');
});

pageTest('names a damaged input, with its damage', async (view) => {
  const cut = path.join(scratch, 'cut.data');
  const output = path.join(scratch, 'cut.html');
  const whole = fs.readFileSync(corpus('perf/demo.data'));
  fs.writeFileSync(cut, whole.subarray(0, whole.length / 2));
  assert.throws(() => run(process.env.PERFCONV, [DEMO, cut, '-o', output]), {status: 3});
  await view.visit(pathToFileURL(output).href);
  assert.match(await view.text('.alert.error'), /^cut\.data: damaged: /);
  await view.use('Inputs');
  assert.deepEqual((await view.texts('.card h2')).slice(0, 2), [DEMO, cut]);
  assert.deepEqual(await view.texts('.card:first-child .error'), []);
  assert.match(await view.text('.card:nth-child(2) .findings'), /damaged: offset \d+/);
});

// ---- Differences ----

async function assertTableIsDiff(view, ...args) {
  const {
    base: {unit},
    normalized,
    functions,
  } = commandJson('diff', ...args);
  const rows = (await view.table('Functions')).filter(([self]) => self !== '–');
  const expected = functions.filter(({base, new: now}) => base || now);
  assert.deepEqual(
    sorted(rows.map((cells) => [cells[6], cells[0].startsWith('~'), cells[3].startsWith('~')])),
    sorted(expected.map((row) => [row.name, row.change_is_noise, row.change_with_callees_is_noise])),
  );
  for (const row of expected) {
    const got = rows
      .find((cells) => cells[6] === row.name)
      .slice(0, 3)
      .map(numberIn);
    const wanted = normalized
      ? [row.points, row.base_share, row.new_share]
      : [row.change, row.base, row.new].map((value) => shown(value, unit));
    assert.ok(
      got.every((value, i) => Math.abs(value - wanted[i]) < 0.0051),
      `${row.name}: ${got} is not ${wanted}`,
    );
  }
}

pageTest('of a difference has the figures and the noise of diff', async (view) => {
  await view.open('diff', DEMO, SLOWER);
  assert.equal(await view.text('.subtitle'), 'Base: demo.data · New: slower.data');
  await view.use('Functions');
  await assertTableIsDiff(view, DEMO, SLOWER);
  await view.use('Normalise');
  await assertTableIsDiff(view, DEMO, SLOWER, '--normalize');
});

pageTest('of several runs a side has their means, and their noise', async (view) => {
  const runs = (side, counts) =>
    counts.flatMap(([steady, jumpy]) => [side, textFile(`main;steady ${steady}\nmain;jumpy ${jumpy}\n`)]);
  const sides = [
    ...runs('--base', [
      [1000, 1000],
      [1003, 5000],
      [997, 3000],
    ]),
    ...runs('--new', [
      [2000, 1500],
      [2004, 6500],
      [1996, 4000],
      [2000, 4000],
    ]),
  ];
  await view.open('diff', ...sides);
  assert.equal(
    (await view.at(2, 0.1)).figure,
    '+1,000 samples base 3,000 samples → new 4,000 samples · ~ within noise',
  );
  await view.use('Functions');
  await assertTableIsDiff(view, ...sides);
});

pageTest('of a difference has one headline, and keeps the sides apart', async (view) => {
  await view.open(
    'diff',
    textFile('main;grows 100\nmain;goes 300\nmain;stays 100\n'),
    textFile('main;grows 895\nmain;stays 105\n'),
  );
  const [grows, goes, stays] = [await view.colour(2, 0.3), await view.colour(2, 0.8), await view.colour(2, 0.95)];
  assert.ok(grows.red > grows.blue + 50 && goes.blue > goes.red + 50 && Math.abs(stays.red - stays.blue) < 10);
  assert.equal((await view.at(2, 0.3)).figure, '+795 samples base 100 samples → new 895 samples');
  assert.equal((await view.at(2, 0.95)).figure, '+5 samples base 100 samples → new 105 samples · ~ within noise');
  assert.ok((await view.labels()).some(({text}) => text === '~ stays'));
  assert.equal(await view.search('grows'), '1 function matched: 20.00% of base, 89.50% of new');
  await view.use('Normalise');
  assert.equal((await view.at(2, 0.3)).figure, '+69.50 points base 20.00% → new 89.50%');
  await view.choose('Widths', 'Widths: base');
  assert.equal((await view.at(2, 0.5)).name, 'goes');
});

pageTest('of a difference says which side lacks an event', async (view) => {
  const {name, samples} = expectedEvents('simpleperf/tracepoint.data').find((event) => event.name.includes(':'));
  for (const [sides, lacking] of [
    [[DEMO, TRACEPOINT], 'base'],
    [[TRACEPOINT, DEMO], 'new'],
  ]) {
    await view.open('diff', ...sides);
    await view.choose('Event', name);
    assert.ok((await view.text('.notice')).startsWith(`The ${lacking} input has no samples of ${name}`));
    assert.match(await view.text('.focus'), new RegExp(`^all 100.00% .* ${samples} samples$`));
  }
  await view.open(
    'diff',
    textFile('a 100\nb 300\n'),
    textFile(['a', 'b'].map((leaf) => `t 7/7 1.000000: 100 cpu-cycles:\n\t10 ${leaf} (/app)\n\n`).join('')),
  );
  assert.match(await view.text('.notice'), /^The base input has no samples of cpu-cycles/);
  assert.match((await view.at(1, 0.9)).figure, /^\+25\.00 points base 25\.00% → new 50\.00%/);
});

// ---- Without a mouse ----

pageTest('can be used by the keyboard alone', async (view, page) => {
  await view.open(OFFCPU);
  await view.press('ArrowDown');
  await page.$eval('.fields input', (field) =>
    Object.assign(field, {value: '0.01'}).dispatchEvent(new Event('change')),
  );
  const count = await page.$$eval('button, select, input, [tabindex="0"]', (all) => {
    const controls = all.filter((each) => each.checkVisibility() && !each.disabled && !each.closest('.lane'));
    window.unreached = new Set(controls);
    addEventListener('focusin', ({target}) => window.unreached.delete(target));
    document.querySelector('select').focus();
    return controls.length;
  });
  assert.ok(count > 20);
  for (let i = 0; i < count + 2 && (await page.evaluate(() => window.unreached.size)); i++) await view.press('Tab');
  assert.deepEqual(await page.evaluate(() => [...window.unreached].map(({outerHTML}) => outerHTML)), []);

  await view.press('Escape', 'Escape', 'h');
  await page.focus('tbody button');
  await view.press('ArrowDown', 'Enter');
  assert.equal(await view.text('.subject h2'), commandJson('top', OFFCPU).rows[1].name);
  await page.focus('.tracks');
  await view.press('ArrowRight', 'ArrowRight');
  assert.equal(await view.range(), '0.005,0.01');
  await view.press('/');
  await page.keyboard.type('high');
  assert.equal(await view.text('.matched'), 'No match');
});

pageTest('fits a phone, and follows fingers', async (view, page) => {
  await page.setViewport({width: 360, height: 740});
  for (const args of [['diff', OFFCPU, OFFCPU], [OFFCPU]]) {
    await view.open(...args);
    for (const tab of ['Sandwich', 'Functions', 'Modules', 'Inputs', 'Flame graph']) {
      await view.use(tab);
      const outside = await page.$$eval('button, select, input', (all) =>
        all
          .filter((each) => {
            const {left, right} = each.getBoundingClientRect();
            return each.checkVisibility() && (left < 0 || right > innerWidth || right - left < 16);
          })
          .map(({outerHTML}) => outerHTML),
      );
      assert.deepEqual(outside, [], tab);
    }
  }
  const {touchscreen} = page;
  const strip = await view.bounds('.lane canvas');
  const finger = await touchscreen.touchStart(strip.x + 20, strip.y + 8);
  for (const x of [50, 100]) await finger.move(strip.x + x, strip.y + 8);
  await finger.end();
  await page.waitForFunction(() => location.hash.includes('time='));
  await view.use('Clear');
  await touchscreen.tap(...(await view.place(2, 0.5)));
  await page.waitForFunction(() => location.hash.includes('zoom='));
  assert.equal(await view.text('.focus b'), 'main');
  const [x, y] = await view.place(1, 0.5);
  const fingers = [await touchscreen.touchStart(x - 20, y), await touchscreen.touchStart(x + 20, y)];
  for (const by of [50, 80, 110]) await fingers[1].move(x + by, y);
  for (const each of fingers) await each.end();
  await page.waitForFunction(() => location.hash.includes('magnify='));
});

// ---- Safety, and other pages ----

pageTest('shows hostile names as text in every view', async (view, page) => {
  const input = path.join(scratch, '<img src=x onerror=alert(1)>.txt');
  fs.writeFileSync(
    input,
    `# cmdline : perf record -o ${HOSTILE_NAMES[0]}\n${HOSTILE_NAMES.map(
      (name, i) => `${name} 7/${7 + i} ${1 + i}.000000: 1 cycles:\n\t10 ${name} (/${name})\n\n`,
    ).join('')}`,
  );
  await view.open(input);
  const names = [...HOSTILE_NAMES].sort();
  for (const [i, name] of names.entries()) {
    const tip = await view.at(1, (i + 0.5) / names.length);
    assert.deepEqual([tip.name, tip.Module], [name, `/${name}`]);
  }
  assert.deepEqual((await view.texts('.lane .name')).slice(1).sort(), names);
  await view.search(HOSTILE_NAMES[0]);
  await view.visit(await view.address());
  assert.equal(await view.text('.matched'), '1 function matched: 33.33% of all');
  for (const tab of ['Sandwich', 'Functions', 'Modules', 'Inputs']) {
    await view.use(tab);
    assert.ok((await view.texts('.stage'))[0].includes('<img src=x'), tab);
    assert.deepEqual(await view.texts('img, main script'), [], tab);
  }
  assert.match(await page.title(), /flame graph$/);
});

const HOST_FILES = {
  '/':
    '<!doctype html><link rel="stylesheet" href="viewer.css"><link rel="stylesheet" href="host.css">' +
    '<button>Of the host</button><div id="host"></div><script type="module" src="host.js"></script>',
  '/host.css': '#host { width: 900px; height: 600px; }',
  '/host.js': `import {Viewer, dataOfPage} from './viewer.js';
    window.violations = [];
    addEventListener('securitypolicyviolation', (event) => violations.push(event.violatedDirective));
    window.viewer = new Viewer(document.getElementById('host'));
    window.show = (html, options) => viewer.show(dataOfPage(html), options);`,
};

pageTest('can be mounted under a strict policy, and given new data', async (view, page) => {
  const folder = fileURLToPath(new URL('../../formats/flamegraph/viewer', import.meta.url));
  const server = http.createServer(({url}, response) => {
    const file = path.join(folder, path.basename(url));
    const type = {'.js': 'javascript', '.css': 'css'}[path.extname(url)];
    response.writeHead(HOST_FILES[url] || fs.existsSync(file) ? 200 : 404, {
      'Content-Type': `text/${type ?? 'html'}; charset=utf-8`,
      'Content-Security-Policy':
        "default-src 'none'; img-src 'self'; script-src 'self'; style-src 'self'; require-trusted-types-for 'script'",
    });
    response.end(HOST_FILES[url] ?? (response.statusCode === 200 ? fs.readFileSync(file) : ''));
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  const show = (args, options) =>
    page.evaluate((...given) => window.show(...given), fs.readFileSync(convert('.html', ...args), 'utf8'), options);
  try {
    await page.goto(`http://127.0.0.1:${server.address().port}/#own=1`);
    const hostButton = await view.bounds('button');
    await show([OFFCPU], {});
    assert.deepEqual(await view.bounds('button'), hostButton);
    assert.equal((await view.bounds('.perfconv-viewer')).height, 600);
    await view.search('blend');
    await view.use('Sandwich');
    await show([DEMO], {});
    assert.match(await view.text('.subject'), /blend.* Total 37\.67%/);
    await show([STACKS], {reset: true});
    await view.press('ArrowDown');
    assert.equal(await view.text('.focus'), 'main 90.00% 90 samples');
    assert.match(await view.address(), /#own=1&zoom=\w+$/);
    await page.evaluate(() => window.viewer.destroy());
    await view.press('i');
    assert.doesNotMatch(await view.address(), /inverted/);
    assert.deepEqual([await view.text('#host'), await page.evaluate(() => window.violations)], ['', []]);
  } finally {
    server.close();
    server.closeAllConnections();
  }
});

for (const browser of BROWSERS) {
  const withPage = sharedBrowser(browser);
  for (const {name, use} of cases) {
    test(`in ${browser}, the viewer ${name}`, needingBrowser(browser), () =>
      withPage((page) => use(new ViewerPage(page), page)),
    );
  }
}
