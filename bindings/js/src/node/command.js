// The perfconv command. It runs in a worker, since a thread that is inside the module hears of no signal.

import tty from 'node:tty';
import {Worker} from 'node:worker_threads';
import {CANCELLED, WORKER_OPTIONS, newFlags} from './threads.js';

/** @type {NodeJS.Signals[]} */
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
/** How long a job has to clean up after a signal. It may be waiting for a pipe. */
const GRACE_MS = 5000;

/** @param {string[]} words */
export function runCommand(words) {
  const flags = newFlags();
  const columns = [0, tty.isatty(1) ? process.stdout.columns : 0, tty.isatty(2) ? process.stderr.columns : 0];
  // With `stdout` and `stderr`, Node leaves this process's own alone. Else it would make pipes non-blocking.
  const worker = new Worker(new URL('command_worker.js', import.meta.url), {
    ...WORKER_OPTIONS,
    workerData: {words, flags, columns},
    stdout: true,
    stderr: true,
  });

  /** @type {NodeJS.Signals | undefined} */
  let received;
  function dieIfInterrupted() {
    for (const name of SIGNALS) process.removeAllListeners(name);
    if (received) process.kill(process.pid, received);
  }
  for (const name of SIGNALS) {
    process.on(name, () => {
      received ??= name;
      Atomics.store(flags, CANCELLED, 1);
      setTimeout(dieIfInterrupted, GRACE_MS);
    });
  }
  worker.on('error', (error) => console.error(`perfconv: crashed: ${error}`));
  worker.on('exit', (status) => {
    dieIfInterrupted();
    process.exitCode = status;
  });
}
