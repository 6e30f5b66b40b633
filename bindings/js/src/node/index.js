// The package in Node.
//
// C cannot await. So the worker, when it needs a stream's next chunk or the provider's answer, posts its question and
// sleeps on shared memory until this thread has replied. A flag in the same memory cancels a job, which then removes
// its temporary files as it would natively.

import {fileURLToPath} from 'node:url';
import {MessageChannel, Worker} from 'node:worker_threads';
import {hushErrors, withoutZero} from '../arguments.js';
import {PerfconvError, functionsOn} from '../client.js';
import {ANSWERED, CANCELLED, WORKER_OPTIONS, newFlags} from './threads.js';
/** @import {Connection, Done, Job, Services} from '../messages.d.ts' */

/** @implements {Connection} */
class NodeConnection {
  #flags = newFlags();
  #answers = new MessageChannel();
  #worker = new Worker(new URL('worker.js', import.meta.url), {
    ...WORKER_OPTIONS,
    workerData: {flags: this.#flags, answers: this.#answers.port2},
    transferList: [this.#answers.port2],
  });
  /** By handle. @type {any[]} */
  #contents = [];
  isClosed = false;

  constructor() {
    this.#worker.on('error', () => this.close()).unref();
  }

  /** @type {Connection['give']} */
  async give(content) {
    const size = content instanceof Blob ? content.size : content instanceof Uint8Array ? content.length : -1;
    return {handle: this.#contents.push(size < 0 ? iteratorOf(content) : content) - 1, size};
  }

  /** @type {Connection['pathOf']} */
  pathOf(path) {
    return withoutZero(path instanceof URL ? fileURLToPath(path) : path);
  }

  /** @param {Services} services @param {any} question */
  async #answer(services, {slice, pull, write, provide}) {
    if (write) return services.write(write);
    if (provide) return services.provide(provide);
    if (slice) {
      const {handle, start, end} = slice,
        content = this.#contents[handle];
      return new Uint8Array(
        content instanceof Blob ? await content.slice(start, end).arrayBuffer() : content.subarray(start, end),
      );
    }
    for (;;) {
      const {done, value} = await this.#contents[pull].next();
      if (done) return new Uint8Array();
      if (typeof value !== 'string' && !(value instanceof Uint8Array))
        throw new TypeError('A stream has to give bytes or strings');
      // A view would be sent with all of its buffer.
      if (value.length) return typeof value === 'string' ? new TextEncoder().encode(value) : new Uint8Array(value);
    }
  }

  /** @param {Job} job @param {Services} services @returns {Promise<Done>} */
  async run(job, services) {
    const worker = this.#worker,
      flags = this.#flags,
      {controller} = services,
      {signal} = controller;
    let isAsking = false;
    /** @param {{value?: unknown, failed?: boolean}} answer */
    const reply = (answer) => {
      if (!isAsking) return;
      isAsking = false;
      this.#answers.port1.postMessage(
        answer,
        answer.value instanceof Uint8Array ? [/** @type {ArrayBuffer} */ (answer.value.buffer)] : [],
      );
      Atomics.store(flags, ANSWERED, 1);
      Atomics.notify(flags, ANSWERED);
    };
    const cancel = () => {
      Atomics.store(flags, CANCELLED, 1);
      reply({failed: true});
    };
    Atomics.store(flags, CANCELLED, Number(signal.aborted));
    signal.addEventListener('abort', cancel);
    try {
      return await new Promise((resolve, reject) => {
        worker.once('error', (error) => reject(new PerfconvError('internal', `the worker failed: ${error}`)));
        worker.on('message', ({done, progress, question}) => {
          if (done) return resolve(done);
          if (progress) return services.tell(progress);
          isAsking = true;
          if (signal.aborted) return cancel();
          this.#answer(services, question).then(
            (value) => reply({value}),
            (error) => controller.abort(error),
          );
        });
        worker.ref();
        worker.postMessage(job);
      });
    } finally {
      signal.removeEventListener('abort', cancel);
      worker
        .removeAllListeners('message')
        .removeAllListeners('error')
        .on('error', () => this.close())
        .unref();
    }
  }

  forget() {
    // A generator's return() waits for a next() that may never end, so it is not awaited.
    for (const content of this.#contents.splice(0)) content.return?.()?.catch(() => {});
    this.#worker.postMessage(null);
  }

  close() {
    this.isClosed = true;
    this.#answers.port1.close();
    this.#worker.terminate();
  }
}

/** @param {any} stream @returns {AsyncIterator<unknown>} */
function iteratorOf(stream) {
  hushErrors(stream);
  // Destroying a request would also close the socket on which the server wants to say what was wrong.
  return stream.iterator?.({destroyOnReturn: false}) ?? stream[Symbol.asyncIterator]();
}

export const {convert, info, diff, writeDiff, read, formats} = functionsOn(() => new NodeConnection());
export {PerfconvError};
