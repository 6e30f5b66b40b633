// The real speedscope in Chromium. What it has understood is read from its own export.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import {pathToFileURL} from 'node:url';
import {BROWSER, HOSTILE_NAMES, convert, corpus, expectedEvents, installed, needing, sum, textFile, withPage}
  from './support.mjs';

const APP = 'node_modules/speedscope/dist/release/index.html';
const needs = needing(...BROWSER, APP);

const exported = (file) => withPage(async (page) => {
  await page.goto(pathToFileURL(installed(APP)).href);
  await page.locator('input[type=file]').setInputFiles(file);
  await page.getByText('Left Heavy').waitFor();
  const download = page.waitForEvent('download');
  await page.getByText('Export').click();
  return JSON.parse(fs.readFileSync(await (await download).path()));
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
  const {profiles} = await load(corpus('simpleperf/demo.data'), '--time', '1000,2000');
  assert.deepEqual(profiles.map((profile) => profile.endValue), [0]);
});

test('speedscope opens our pprof too', needs, async () => {
  const {profiles} = await exported(convert('.pb.gz', corpus('simpleperf/demo.data')));
  assert.equal(profiles[0].endValue, expectedEvents('simpleperf/demo.data')[0].period);
});
