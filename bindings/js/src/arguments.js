// Turns the caller's sources, outputs and options into what can be sent to a worker. The library checks the options.

/** @import {Output, Source} from './index.d.ts' */
/** @import {Connection, Given, GivenFile, Setting} from './messages.d.ts' */

/** A zero byte would end the text early in C. @param {string} text */
export function withoutZero(text) {
  if (text.includes('\0')) throw new TypeError(`${JSON.stringify(text)} has a zero byte`);
  return text;
}

const ignore = () => {};

/** One of Node's streams would throw its error out of the event loop. We learn of it by reading or writing. @param {any} stream */
export const hushErrors = (stream) => stream.off?.('error', ignore).on('error', ignore);

/** Not all browsers can iterate a stream. @param {ReadableStream<Uint8Array>} stream */
async function* chunksOf(stream) {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    reader.releaseLock();
  }
}

/** @param {any} content @returns {Uint8Array | Blob | AsyncIterable<Uint8Array | string> | undefined} */
function plainContent(content) {
  if (ArrayBuffer.isView(content)) return new Uint8Array(content.buffer, content.byteOffset, content.byteLength);
  if (content instanceof ArrayBuffer) return new Uint8Array(content);
  if (content instanceof ReadableStream) return chunksOf(content);
  return content instanceof Blob || content?.[Symbol.asyncIterator] ? content : undefined;
}

/** @param {Connection} connection @param {string} name @param {unknown} content @returns {Promise<GivenFile>} */
async function giveFile(connection, name, content) {
  const plain = plainContent(content);
  if (!plain) throw new TypeError('A source is a path, bytes, a Blob, a stream, {name, content} or {name, files}');
  return {name: withoutZero(name), ...(await connection.give(plain))};
}

/** @param {Connection} connection @param {Source} source @returns {Promise<Given>} */
export async function giveSource(connection, source) {
  if (typeof source === 'string' || source instanceof URL) return {path: connection.pathOf(source)};
  const {name, content, files} = /** @type {any} */ (source ?? {});
  if (plainContent(source)) return giveFile(connection, source instanceof Blob && name ? name : 'input', source);
  if (!files) return giveFile(connection, String(name), content);
  return {
    name: withoutZero(name),
    files: await Promise.all(Array.from(files, ([path, file]) => giveFile(connection, path, file))),
  };
}

/** @param {Connection} connection @param {Source | readonly Source[]} sources */
export const giveSources = (connection, sources) =>
  Promise.all([sources].flat().map((source) => giveSource(connection, source)));

/** @param {RegExp} pattern */
const patternText = ({source, ignoreCase}) => (ignoreCase ? '(?i)' : '') + source;

/** @param {Connection} connection @param {any} value @returns {Promise<Setting[1]>} */
async function valuesOf(connection, value) {
  if (Array.isArray(value)) return (await Promise.all(value.map((one) => valuesOf(connection, one ?? '')))).flat();
  if (value instanceof RegExp) return [patternText(value)];
  if (typeof value === 'boolean') return [value];
  if (typeof value !== 'object') return [withoutZero(String(value))];
  const isPairs =
    Object.getPrototypeOf(value) === Object.prototype && Object.values(value).every((one) => typeof one !== 'object');
  return isPairs
    ? Object.entries(value).map((pair) => withoutZero(pair.join('=')))
    : [await giveSource(connection, value)];
}

/** @param {Connection} connection @param {Record<string, unknown>} options @returns {Promise<Setting[]>} */
export const settingsOf = (connection, options) =>
  Promise.all(
    Object.entries(options)
      .filter(([, value]) => value !== undefined && value !== null)
      .map(
        async ([name, value]) =>
          /** @type {Setting} */ ([
            withoutZero(name).replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`),
            await valuesOf(connection, value),
          ]),
      ),
  );

/** @param {NonNullable<Output>} output @returns {(bytes: Uint8Array) => Promise<void>} */
export function writerTo(output) {
  if (output instanceof WritableStream) {
    return async (bytes) => {
      const writer = output.getWriter();
      await writer.write(bytes).finally(() => writer.releaseLock());
    };
  }
  if (typeof output !== 'object' || !('write' in output)) {
    throw new TypeError('An output is a path, a stream, or null for bytes. The options come after it');
  }
  hushErrors(output);
  return (bytes) =>
    new Promise((resolve, reject) => output.write(bytes, (error) => (error ? reject(error) : resolve())));
}
