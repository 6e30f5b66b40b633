// The worker of index.js.

import {fail} from '../host.js';
import {Runner} from '../library.js';
/** @import {SymbolRequest} from '../index.d.ts' */
/** @import {Caller, Given} from '../messages.d.ts' */

/** The types of a page, with which this file is checked, lack these. */
const {FileReaderSync, postMessage} = /** @type {any} */ (globalThis);

/** @type {Runner | undefined} */
let runner;
/** Of the job that is running. */
let current = {
  answers: /** @type {Map<string, Given | null>} */ (new Map()),
  requests: /** @type {Map<string, SymbolRequest>} */ (new Map()),
  chunks: /** @type {Uint8Array[]} */ ([]),
};

/** @type {Caller} */
const caller = {
  slice: (blob, start, end) =>
    new Uint8Array(new FileReaderSync().readAsArrayBuffer(/** @type {Blob} */ (blob).slice(start, end))),
  pull: () => fail('EIO'),
  write: (bytes) => current.chunks.push(bytes),
  tell: (progress) => postMessage({progress}),
  isCancelled: () => false,
  provide(request) {
    const key = JSON.stringify(request);
    if (!current.answers.has(key)) current.requests.set(key, request);
    return current.answers.get(key) ?? null;
  },
};

addEventListener('message', ({data: {job, module, answers}}) => {
  if (!job) return runner?.forget();
  runner ??= new Runner({
    module,
    caller,
    givenPrefix: '',
    systemWith: (given) => ({
      filesAt: () => given,
      facts: {workingFolder: '/', temporaryFolder: '/'},
      variables: {},
      monotonicNs: () => BigInt(Math.round(performance.now() * 1e6)),
    }),
  });
  current = {answers, requests: new Map(), chunks: []};
  const done = runner.run(job),
    {chunks, requests} = current;
  postMessage(
    {done, chunks, requests: [...requests.values()]},
    [done.data, ...chunks].map(({buffer}) => buffer),
  );
});
