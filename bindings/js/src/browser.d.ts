// What browsers have beyond index.d.ts.

export * from './index.js';

export interface Configuration {
  /** perfconv.wasm. By default it is fetched from the package's own folder. */
  wasm?: BufferSource | Promise<BufferSource>;
  /** Starts a module worker that imports `perfconv/worker`. */
  startWorker?(): Worker;
}

/** For a page whose bundler or content security policy does not suit the defaults. Call it before all else. */
export function configure(configuration: Configuration): void;
