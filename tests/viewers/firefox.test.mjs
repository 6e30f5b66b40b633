// Mozilla's command-line build of the Firefox Profiler: the viewer's own loader and call tree.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import {HOSTILE_NAMES, RECORDINGS, convert, corpus, expectedEvents, installed, needing, run, scratch, sum, textFile}
  from './support.mjs';

const CLI = 'node_modules/.bin/profiler-cli';
// Without the second, the loader would ask Mozilla's symbol server.
const env = {...process.env, PROFILER_CLI_SESSION_DIR: path.join(scratch, 'cli'), PROFILER_CLI_NO_SYMBOLICATE: '1'};
const cli = (...args) => run(installed(CLI), [...args, '--session', 'test'], {env});

/** `load` waits only half a second for the background process that it starts, so on a busy machine we wait on. */
function load(file) {
  try {
    cli('load', file);
  } catch (error) {
    if (!/did not become ready/.test(error.stderr)) throw error;
    for (let tries = 120; !isLoaded(); tries--) {
      if (!tries) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500);
    }
  }
}

function isLoaded() {
  try {
    return Boolean(cli('thread', 'select', 't-0'));
  } catch {
    return false;
  }
}

/** Converts and loads, and returns each thread's name and what the viewer answers to `question` about it. */
function ask(question, ...args) {
  const file = convert('.json', '--to', 'firefox', ...args);
  try {
    load(file);
    return JSON.parse(fs.readFileSync(file)).threads.map(({name}, i) => {
      cli('thread', 'select', `t-${i}`);
      return {...JSON.parse(cli('thread', ...question, '--json')), name};
    });
  } finally {
    cli('stop');
  }
}

const FUNCTIONS = ['functions', '--include-idle', '--limit', '100000'];
const selfOf = (threads) => sum(threads.flatMap((thread) => thread.functions.map((f) => f.selfSamples)));

for (const name of RECORDINGS) {
  test(`the Firefox Profiler has the totals of ${name}`, needing(CLI), () => {
    const threads = ask(FUNCTIONS, corpus(name));
    for (const event of expectedEvents(name)) {
      const isClock = event.name === 'cpu-clock';
      const ofEvent = threads.filter((thread) => (thread.name.match(/\((.*)\)$/)?.[1] ?? 'cpu-clock') === event.name);
      assert.equal(Math.round(selfOf(ofEvent) * (isClock ? 1e6 : 1)), event.period, event.name);
    }
  });
}

test('the Firefox Profiler has the same total with a track for each CPU', needing(CLI), () => {
  const threads = ask(FUNCTIONS, corpus('simpleperf/demo.data'), '--percpu-samples');
  assert.ok(threads.every(({name}) => /^CPU \d+$/.test(name)));
  assert.equal(Math.round(selfOf(threads) * 1e6), expectedEvents('simpleperf/demo.data')[0].period);
});

test('the Firefox Profiler shows each tracepoint as a marker', needing(CLI), () => {
  const threads = ask(['markers'], corpus('simpleperf/tracepoint.data'));
  const tracepoint = expectedEvents('simpleperf/tracepoint.data').find(({name}) => name.includes(':'));
  assert.equal(sum(threads.map((thread) => thread.totalMarkerCount)), tracepoint.samples);
});

test('the Firefox Profiler shows context switches as intervals', needing(CLI), () => {
  const markers = ask(['markers'], corpus('simpleperf/offcpu.data')).flatMap((thread) => thread.byType);
  assert.ok(markers.some(({markerName, isInterval}) => markerName === 'Off CPU' && isInterval));
});

test('the Firefox Profiler takes stacks without times, threads or modules', needing(CLI), () => {
  const [thread] = ask(FUNCTIONS, textFile(HOSTILE_NAMES.map((name, i) => `main;${name} ${i + 1}\n`).join('')));
  const self = Object.fromEntries(thread.functions.map((f) => [f.nameWithLibrary, f.selfSamples]));
  assert.deepEqual(self, {main: 0, ...Object.fromEntries(HOSTILE_NAMES.map((name, i) => [name, i + 1]))});
});

test('the Firefox Profiler takes a profile without samples', needing(CLI), () => {
  assert.equal(selfOf(ask(FUNCTIONS, corpus('simpleperf/demo.data'), '--time', '5,6')), 0);
});
