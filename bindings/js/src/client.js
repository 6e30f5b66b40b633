// The package's functions, on the caller's thread. Each describes its job, has a worker run it, and makes a result or
// an exception of the answer. Node and browsers differ only in the Connection to that worker.

import {giveSource, giveSources, settingsOf, writerTo} from './arguments.js';
import {samplesOf, unpackTable} from './tables.js';
/** @import * as api from './index.d.ts' */
/** @import {Connection, Done, Job} from './messages.d.ts' */

/** By pc_status. @type {api.ErrorCode[]} */
const ERROR_CODES = [
  'internal',
  'usage',
  'format',
  'corrupt',
  'unsupported',
  'limit',
  'memory',
  'io',
  'cancelled',
  'strict',
];

// A worker takes a while to start, so a few are kept for later calls, unless they have grown large.
const MOST_IDLE_WORKERS = 4;
const MOST_IDLE_BYTES = 128 << 20;

export class PerfconvError extends Error {
  name = 'PerfconvError';

  /** @param {api.ErrorCode} code @param {string} message @param {api.Report} [report] */
  constructor(code, message, report) {
    super(message);
    this.code = code;
    this.report = report ?? {
      status: 'failed',
      error: message,
      format: null,
      samples: {read: 0, written: 0, dropped: 0, lost: 0},
    };
  }
}

/** @param {api.Result} result */
const jsonOf = ({data}) => JSON.parse(new TextDecoder().decode(data));

/** @param {api.Outcome} result @returns {api.Outcome} */
const outcomeOf = ({report, notes, summary}) => ({report, notes, summary});

/**
 * @typedef {object} Call
 * @property {Job['kind']} kind
 * @property {api.Source | readonly api.Source[]} [base]
 * @property {api.Source | readonly api.Source[]} [sources]
 * @property {api.Output} [output]
 * @property {string} [table]
 * @property {api.Options} [options]
 */

/** A worker, for one call or for the life of a profile. */
class Session {
  #isWorthKeeping = true;

  /** @param {Connection} connection @param {Connection[]} idle */
  constructor(connection, idle) {
    this.connection = connection;
    this.idle = idle;
  }

  /** @param {Call} call @returns {Promise<{done: Done, result: api.Result}>} */
  async run({kind, base = [], sources = [], output, table = '', options = {}}) {
    const {connection} = this,
      {signal, onProgress, provider, ...libraryOptions} = options;
    signal?.throwIfAborted();
    if (connection.isClosed) throw new PerfconvError('usage', 'the profile is closed');
    const controller = new AbortController(),
      cancel = () => controller.abort(signal?.reason);
    const stopped = new Promise((_, reject) =>
      controller.signal.addEventListener('abort', () => reject(controller.signal.reason)),
    );
    stopped.catch(() => {});
    signal?.addEventListener('abort', cancel);
    try {
      const outputPath = typeof output === 'string' || output instanceof URL ? connection.pathOf(output) : null;
      const write = output && outputPath === null ? writerTo(output) : async () => {};
      const describing = Promise.all([
        giveSources(connection, base),
        giveSources(connection, sources),
        settingsOf(connection, libraryOptions),
      ]);
      const [baseInputs, inputs, settings] = /** @type {Awaited<typeof describing>} */ (
        await Promise.race([describing, stopped])
      );
      const done = await connection.run(
        {
          kind,
          inputs: [...baseInputs, ...inputs],
          baseCount: baseInputs.length,
          table,
          settings,
          output: outputPath !== null ? {path: outputPath} : output ? 'stream' : 'memory',
          hasProvider: Boolean(provider),
        },
        {
          controller,
          write,
          async provide(request) {
            const source = await provider?.(request);
            return source ? giveSource(connection, source) : null;
          },
          tell(progress) {
            try {
              if (!controller.signal.aborted) onProgress?.(progress);
            } catch (error) {
              controller.abort(error);
            }
          },
        },
      );
      this.#isWorthKeeping &&= done.memoryBytes <= MOST_IDLE_BYTES;
      if (done.hasCrashed) connection.close();
      // A file that has taken its name stays, so a signal that came too late to prevent that is no failure.
      if (done.status !== 0 || outputPath === null) controller.signal.throwIfAborted();
      /** @type {api.Report} */
      const report = done.report ? JSON.parse(done.report) : undefined;
      if (done.status !== 0)
        throw new PerfconvError(ERROR_CODES[done.status] ?? 'internal', report?.error ?? done.error, report);
      return {
        done,
        result: {data: done.data, sideFiles: done.sideFiles, report, notes: done.notes, summary: done.summary},
      };
    } finally {
      signal?.removeEventListener('abort', cancel);
    }
  }

  end() {
    this.connection.forget();
    if (this.#isWorthKeeping && !this.connection.isClosed && this.idle.length < MOST_IDLE_WORKERS)
      this.idle.push(this.connection);
    else this.connection.close();
  }
}

/** @type {FinalizationRegistry<Connection>} */
const forgottenProfiles = new FinalizationRegistry((connection) => connection.close());

/** @implements {api.Profile} */
class Profile {
  /** @type {Session | undefined} */
  #session;
  #provider;
  /** @type {Promise<unknown>} */
  #lastCall = Promise.resolve();

  /** @param {Session} session @param {api.Outcome} outcome @param {api.Options['provider']} provider */
  constructor(session, {report, notes, summary}, provider) {
    this.#session = session;
    this.#provider = provider;
    this.report = report;
    this.notes = notes;
    this.summary = summary;
    forgottenProfiles.register(this, session.connection, this);
  }

  /** @template T @param {() => T} act @returns {Promise<Awaited<T>>} */
  #inTurn(act) {
    const call = this.#lastCall.then(act);
    this.#lastCall = call.catch(() => {});
    return Promise.resolve(call);
  }

  /** @param {Call} call */
  #run(call) {
    return this.#inTurn(async () => {
      if (!this.#session) throw new PerfconvError('usage', 'the profile is closed');
      return await this.#session.run({...call, options: {provider: this.#provider, ...call.options}});
    });
  }

  /** @type {api.Profile['write']} */
  async write(output, options) {
    return (await this.#run({kind: 'write', output, options})).result;
  }

  /** @type {api.Profile['top']} */
  async top(options) {
    return jsonOf(await this.write(null, {...options, to: 'top', json: true}));
  }

  /** @type {api.Profile['table']} */
  async table(name, options) {
    const {done} = await this.#run({kind: 'table', table: name, options});
    return unpackTable(/** @type {NonNullable<Done['table']>} */ (done.table));
  }

  /** @param {api.Options} [options] */
  samples(options) {
    return samplesOf((name) => this.table(name, options));
  }

  close() {
    return this.#inTurn(() => {
      forgottenProfiles.unregister(this);
      this.#session?.end();
      this.#session = undefined;
    });
  }
}

/**
 * @param {() => Connection} connect Starts a worker.
 * @returns {Omit<typeof api, 'PerfconvError'>}
 */
export function functionsOn(connect) {
  /** @type {Connection[]} */
  const idle = [];

  function beginSession() {
    let connection = idle.pop();
    while (connection?.isClosed) connection = idle.pop();
    return new Session(connection ?? connect(), idle);
  }

  /** @param {Call} call */
  async function runOnce(call) {
    const session = beginSession();
    return session.run(call).finally(() => session.end());
  }

  return {
    convert: async (sources, output, options) => (await runOnce({kind: 'convert', sources, output, options})).result,
    writeDiff: async (base, sources, output, options) =>
      (await runOnce({kind: 'diff', base, sources, output, options})).result,
    formats: async () => (await runOnce({kind: 'formats'})).done.formats ?? [],

    async info(source, options) {
      const {result} = await runOnce({kind: 'info', sources: [source], options: {...options, json: true}});
      const count = new TextDecoder().decode(result.data).split('\n').length - 1;
      if (count !== 1) throw new PerfconvError('usage', `the source holds ${count} profiles, and info() describes one`);
      return jsonOf(result);
    },

    async diff(base, sources, options) {
      if ((options?.to ?? 'top') !== 'top') throw new PerfconvError('usage', 'writeDiff() takes `to`, not diff()');
      const {result} = await runOnce({kind: 'diff', base, sources, options: {...options, json: true}});
      return {...jsonOf(result), ...outcomeOf(result)};
    },

    async read(sources, options) {
      if (typeof options === 'string') throw new TypeError('Several sources go in an array. The options come after it');
      const session = beginSession();
      try {
        return new Profile(session, (await session.run({kind: 'read', sources, options})).result, options?.provider);
      } catch (error) {
        session.end();
        throw error;
      }
    },
  };
}
