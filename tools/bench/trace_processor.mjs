#!/usr/bin/env node
// The benchmark's peer for Perfetto traces and ART method traces: Perfetto's trace processor loads one and lists
// its samples. This is its WebAssembly build, which is slower than the native one.
//
//     trace_processor.mjs perfetto|art-trace FILE
//
// $TRACE_PROCESSOR is its folder. `./dev test-viewers` installs one in build/viewers/package/assets/trace-processor.
import {query} from '../../tests/viewers/trace_processor.mjs';

const QUERIES = {
  perfetto: ['select utid, callsite_id, count(*) from perf_sample group by utid, callsite_id'],
  // It makes a slice of each call, and knows no samples.
  'art-trace': ['select track_id, depth, name, count(*), sum(dur) from slice group by track_id, depth, name'],
};

const [format, trace] = process.argv.slice(2), folder = process.env.TRACE_PROCESSOR;
if (!Object.hasOwn(QUERIES, format) || !trace || !folder) {
  console.error('usage: TRACE_PROCESSOR=FOLDER trace_processor.mjs perfetto|art-trace FILE');
  process.exit(2);
}
const answers = await query(folder, trace, QUERIES[format]);
console.log(answers.map((rows) => `${rows.length} rows`).join(', '));
process.exitCode = answers[0].length ? 0 : 1;
