// The package in a browser.
//
// A page without special headers has no shared memory, so its worker cannot wait for it. The worker therefore gets
// only Blobs, which it can read by itself. It notes what it would have asked the provider, and if the provider has any
// of that, the job runs again with the answers. Cancelling ends the worker.

import {PerfconvError, functionsOn} from '../client.js';
/** @import {Configuration} from '../browser.d.ts' */
/** @import {SymbolRequest} from '../index.d.ts' */
/** @import {Connection, Done, Given, Job, Services} from '../messages.d.ts' */

/** @type {Configuration} */
let configuration = {};
/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

/** @param {Configuration} given */
export function configure(given) {
  configuration = given;
}

async function fetchModule() {
  const response = await fetch(new URL('../../perfconv.wasm', import.meta.url));
  if (!response.ok) throw new Error(`${response.url}: ${response.status} ${response.statusText}`);
  return response.arrayBuffer();
}

async function compile() {
  try {
    return await WebAssembly.compile(await (configuration.wasm ?? fetchModule()));
  } catch (error) {
    compiled = undefined;
    throw new PerfconvError('internal', `perfconv.wasm cannot be loaded: ${error}`);
  }
}

/** @implements {Connection} */
class BrowserConnection {
  #worker = configuration.startWorker?.() ?? new Worker(new URL('./worker.js', import.meta.url), {type: 'module'});
  /** @type {Promise<never>} */
  #failed = new Promise((_, reject) =>
    this.#worker.addEventListener('error', ({message}) => {
      this.close();
      reject(new PerfconvError('internal', `the worker failed: ${message ?? 'it could not be loaded'}`));
    }),
  );
  /** By the request, as JSON. @type {Map<string, Given | null>} */
  #answers = new Map();
  isClosed = false;

  constructor() {
    this.#failed.catch(() => {});
  }

  /** @type {Connection['give']} */
  async give(content) {
    if (content instanceof Uint8Array) content = new Blob([/** @type {BlobPart} */ (content)]);
    if (content instanceof Blob) return {handle: content, size: content.size};
    const parts = []; // As Blobs, the browser may move them to disk.
    for await (const chunk of content) parts.push(new Blob([/** @type {BlobPart} */ (chunk)]));
    return this.give(new Blob(parts));
  }

  /** @type {Connection['pathOf']} */
  pathOf() {
    throw new TypeError('A browser has no paths. Give a File, a Blob, bytes or a stream');
  }

  /**
   * @param {Job} job
   * @param {Services} services
   * @returns {Promise<{done: Done, chunks: Uint8Array<ArrayBuffer>[], requests: SymbolRequest[]}>}
   */
  async #runOnce(job, services) {
    const module = await (compiled ??= compile());
    return new Promise((resolve) => {
      this.#worker.onmessage = ({data}) => (data.progress ? services.tell(data.progress) : resolve(data));
      this.#worker.postMessage({job, module, answers: this.#answers});
    });
  }

  /** @param {Job} job @param {Services} services */
  async #runUntilAnswered(job, services) {
    for (;;) {
      const {done, chunks, requests} = await this.#runOnce(job, services);
      const answers = await Promise.all(requests.map(services.provide));
      requests.forEach((request, index) => this.#answers.set(JSON.stringify(request), answers[index]));
      if (answers.some(Boolean)) continue;
      if (done.status === 0) for (const chunk of chunks) await services.write(chunk);
      return done;
    }
  }

  /** @param {Job} job @param {Services} services @returns {Promise<Done>} */
  run(job, services) {
    const {signal} = services.controller;
    signal.throwIfAborted();
    /** @type {Promise<never>} */
    const cancelled = new Promise((_, reject) =>
      signal.addEventListener('abort', () => {
        this.close();
        reject(signal.reason);
      }),
    );
    return Promise.race([this.#runUntilAnswered(job, services), cancelled, this.#failed]);
  }

  forget() {
    this.#answers.clear();
    this.#worker.postMessage({});
  }

  close() {
    this.isClosed = true;
    this.#worker.terminate();
  }
}

export const {convert, info, diff, writeDiff, read, formats} = functionsOn(() => new BrowserConnection());
export {PerfconvError};
