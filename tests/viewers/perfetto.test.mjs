import assert from 'node:assert/strict';
import test from 'node:test';
import {RECORDINGS, convert, corpus, expectedEvents, installed, needing, sum, textFile} from './support.mjs';
import {query} from './trace_processor.mjs';

const FOLDER = 'package/assets/trace-processor';
const needs = needing(FOLDER);
const DEMO = 'simpleperf/demo.data';

/** Also checks that the import had no complaint. */
async function ask(trace, ...queries) {
  const complaints = "select name, value from stats where severity != 'info' and value > 0";
  const [faults, ...answers] = await query(installed(FOLDER), trace, [complaints, ...queries]);
  assert.deepEqual(faults, []);
  return answers;
}

for (const name of RECORDINGS) {
  test(`Perfetto has the totals of ${name}`, needs, async () => {
    const [counts, periods] = await ask(convert('.pftrace', corpus(name)),
      'select count(callsite_id) n from perf_sample group by perf_session_id order by n',
      `select name, cast(sum(total) as int) period from (select name, max(value) total from counter
         join perf_counter_track on track_id = perf_counter_track.id group by track_id) group by name`);
    const events = expectedEvents(name);
    assert.deepEqual(counts.flat(), events.map((event) => event.samples).sort((a, b) => a - b));
    assert.deepEqual(Object.fromEntries(periods),
      Object.fromEntries(events.map((event) => [event.name, event.period])));
  });
}

test('Perfetto knows the threads, modules and functions', needs, async () => {
  const [threads, frames] = await ask(convert('.pftrace', corpus(DEMO)),
    'select distinct thread.name t, process.name p from perf_sample join thread using (utid) join process using (upid)',
    `select distinct m.name, length(m.build_id) n from stack_profile_frame f
       join stack_profile_mapping m on f.mapping = m.id where f.name like 'game::Renderer::shade%'`);
  assert.equal(threads.length, 3);
  assert.ok(threads.flat().every(Boolean));
  assert.deepEqual(frames, [['/demo/demo', 40]]);
});

test('Perfetto counts summed stacks in full', needs, async () => {
  const [tree] = await ask(convert('.pftrace', textFile('main;a 30\nmain;a;b 5\nmain 1\n')),
    `include perfetto module linux.perf.samples;
     select name, self_count, cumulative_count from linux_perf_samples_summary_tree order by name`);
  assert.deepEqual(tree, [['a', 30, 35], ['b', 5, 5], ['main', 1, 36]]);
});

test('Perfetto keeps the threads of a merge apart', needs, async () => {
  const names = [DEMO, 'simpleperf/slower.data'];
  const [rows] = await ask(convert('.pftrace', ...names.map(corpus)),
    'select count(distinct utid) t, count(*) n from perf_sample');
  assert.deepEqual(rows, [[6, sum(names.map((name) => expectedEvents(name)[0].samples))]]);
});

test('Perfetto takes a trace without samples', needs, async () => {
  const trace = convert('.pftrace', corpus(DEMO), '--time', '5,6');
  assert.deepEqual(await ask(trace, 'select count(*) n from perf_sample'), [[[0]]]);
});

test('Perfetto finds the threads of every event in our Firefox profile', needs, async () => {
  const name = 'simpleperf/tracepoint.data';
  const [rows] = await ask(convert('.json', '--to', 'firefox', corpus(name)),
    'select count(*) n from cpu_profile_stack_sample join thread using (utid) where tid > 0');
  assert.deepEqual(rows, [[sum(expectedEvents(name).map((event) => event.samples))]]);
});

test('Perfetto opens our Firefox profile too', needs, async () => {
  const [rows] = await ask(convert('.json', '--to', 'firefox', corpus(DEMO)),
    'select count(*) n from cpu_profile_stack_sample');
  assert.deepEqual(rows, [[expectedEvents(DEMO)[0].samples]]);
});
