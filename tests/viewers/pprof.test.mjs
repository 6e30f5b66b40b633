import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import {RECORDINGS, convert, corpus, expectedEvents, needing, run} from './support.mjs';

function pprofTop(file, ...options) {
  const args = ['tool', 'pprof', '-top', '-symbolize=none', '-nodefraction=0', ...options, file];
  return run('go', args, {env: {...process.env, CGO_ENABLED: '0'}});
}

for (const name of RECORDINGS) {
  test(`pprof has the totals of ${name}`, needing('go'), () => {
    const file = convert('.pb.gz', corpus(name));
    for (const event of expectedEvents(name)) {
      assert.match(pprofTop(file, `-sample_index=${event.name}_samples`), new RegExp(`of ${event.samples} total`));
      assert.match(pprofTop(file, `-sample_index=${event.name}`, '-unit=ns'),
        new RegExp(`of ${event.period}(ns)? total`));
    }
  });
}

test('pprof agrees with our table on the self and total time of each function', needing('go'), () => {
  const demo = corpus('simpleperf/demo.data');
  const rows = (text, pattern) =>
    Array.from(text.matchAll(pattern), ([, self, total, name]) => `${+self} ${+total} ${name}`);
  const theirs = rows(pprofTop(convert('.pb.gz', demo), '-sample_index=cpu-clock', '-unit=ms'),
    /^ *([\d.]+)(?:ms)? +\S+% +\S+% +([\d.]+)ms +\S+% +(game::.*?)(?: \((?:partial-)?inline\))?$/gm);
  const ours = rows(fs.readFileSync(convert('.txt', demo, '--to', 'top', '--rows', '1000'), 'utf8'),
    /^ *\S+% +(\S+) ms +\S+% +(\S+) ms +(game::.*?) {2,}\S+$/gm);
  assert.ok(ours.length >= 5);
  assert.deepEqual(ours.sort(), theirs.sort());
});
