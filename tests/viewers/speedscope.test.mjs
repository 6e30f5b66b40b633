// The real speedscope in Chromium. What it has understood is read from its own export.
import assert from 'node:assert/strict';
import test from 'node:test';
import {pathToFileURL} from 'node:url';
import {needingBrowser, sharedBrowser} from './browser.mjs';
import {HOSTILE_NAMES, convert, corpus, expectedEvents, installed, sum, textFile} from './support.mjs';

const APP = 'node_modules/speedscope/dist/release/index.html';
const needs = needingBrowser('chromium', APP);
const withPage = sharedBrowser('chromium', ['--use-angle=swiftshader', '--enable-unsafe-swiftshader']);

const exported = (file) => withPage(async (page) => {
  await page.goto(pathToFileURL(installed(APP)).href);
  await (await page.waitForSelector('input[type=file]')).uploadFile(file);
  await page.waitForSelector('::-p-text(Left Heavy)');
  // The export is taken on its way to becoming a download.
  await page.evaluate(() => {
    URL.createObjectURL = (blob) => (window.exported = blob) && '#';
    HTMLAnchorElement.prototype.click = () => {};
  });
  await page.click('::-p-text(Export)');
  await page.waitForFunction(() => window.exported);
  return JSON.parse(await page.evaluate(() => window.exported.text()));
});
const load = (...args) => exported(convert('.json', '--to', 'speedscope', ...args));

for (const name of ['simpleperf/tracepoint.data', 'perf/demo.data']) {
  test(`speedscope has the totals of ${name}`, needs, async () => {
    const {profiles} = await load(corpus(name));
    for (const event of expectedEvents(name)) {
      const ofEvent = profiles.filter((profile) => profile.name.endsWith(`, ${event.name}`));
      assert.equal(sum(ofEvent.map((profile) => profile.endValue)), event.period, event.name);
    }
  });
}

test('speedscope has our stacks, root first', needs, async () => {
  const {profiles: [profile], shared} = await load(textFile(HOSTILE_NAMES.map((name) => `main;${name} 2\n`).join('')));
  const opened = profile.events.filter(({type}) => type === 'O').map(({frame}) => shared.frames[frame].name);
  assert.deepEqual(opened, ['main', ...HOSTILE_NAMES]);
});

test('speedscope takes a profile without samples', needs, async () => {
  const {profiles} = await load(corpus('simpleperf/demo.data'), '--time', '5,6');
  assert.deepEqual(profiles.map((profile) => profile.endValue), [0]);
});

test('speedscope opens our pprof too', needs, async () => {
  const {profiles} = await exported(convert('.pb.gz', corpus('simpleperf/demo.data')));
  assert.equal(profiles[0].endValue, expectedEvents('simpleperf/demo.data')[0].period);
});
