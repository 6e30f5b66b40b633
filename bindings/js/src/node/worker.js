// The worker of index.js.

import {parentPort, receiveMessageOnPort, workerData} from 'node:worker_threads';
import {fail} from '../host.js';
import {Runner} from '../library.js';
import {realFiles} from './files.js';
import {nodeSystem} from './system.js';
import {ANSWERED, CANCELLED, compileModule} from './threads.js';

/** No real file can be there. */
const GIVEN_PREFIX = '/dev/null/given/';

/** @type {{flags: Int32Array, answers: import('node:worker_threads').MessagePort}} */
const {flags, answers} = workerData;

/** @param {object} question @param {ArrayBuffer[]} transferred */
function ask(question, transferred = []) {
  Atomics.store(flags, ANSWERED, 0);
  parentPort?.postMessage({question}, transferred);
  Atomics.wait(flags, ANSWERED, 0);
  const {value, failed} = receiveMessageOnPort(answers)?.message ?? {failed: true};
  return failed ? fail('EIO') : value;
}

const runner = new Runner({
  module: compileModule(),
  givenPrefix: GIVEN_PREFIX,
  systemWith: (given) => nodeSystem((path) => (path.startsWith(GIVEN_PREFIX) ? given : realFiles)),
  caller: {
    slice: (handle, start, end) => ask({slice: {handle, start, end}}),
    pull: (handle) => ask({pull: handle}),
    write: (bytes) => ask({write: bytes}, [bytes.buffer]),
    provide: (request) => ask({provide: request}),
    tell: (progress) => parentPort?.postMessage({progress}),
    isCancelled: () => Atomics.load(flags, CANCELLED) !== 0,
  },
});

parentPort?.on('message', (job) => {
  if (!job) return runner.forget();
  const done = runner.run(job);
  parentPort?.postMessage({done}, [done.data.buffer]);
});
