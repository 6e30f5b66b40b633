// What Node's main thread and its workers have in common.

import fs from 'node:fs';

/** Indexes into the flags that the two threads share. */
export const ANSWERED = 0,
  CANCELLED = 1;

export const newFlags = () => new Int32Array(new SharedArrayBuffer(8));

/** The program's own flags, such as --input-type, need not suit a worker. The stack is that of a native thread. */
export const WORKER_OPTIONS = {execArgv: [], resourceLimits: {stackSizeMb: 8}};

export const compileModule = () =>
  new WebAssembly.Module(fs.readFileSync(new URL('../../perfconv.wasm', import.meta.url)));
