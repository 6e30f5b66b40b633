// The library's tables. A worker copies their columns as they lie in its memory, which is as Arrow has them, and the
// caller's thread makes arrays and samples of those.

/** @import {Frame, Sample, Table, Value} from './index.d.ts' */
/** @import {PackedColumn} from './messages.d.ts' */

/** By pc_value_type: the numbers, and then the others. */
const NUMBER_ARRAYS = [Int32Array, Uint32Array, BigInt64Array, BigUint64Array, Float64Array];
const BOOL = 5,
  TEXT = 6,
  IDS = 7;

/**
 * @param {ArrayBuffer} memory
 * @param {Record<string, any>} column A pc_data_column.
 * @param {number} length
 * @returns {PackedColumn}
 */
export function packColumn(memory, {name, type, values, offsets: offsetsAt, validity}, length) {
  const copy = (/** @type {number} */ pointer, /** @type {number} */ size) => memory.slice(pointer, pointer + size);
  const offsets = offsetsAt ? new Int32Array(copy(offsetsAt, 4 * (length + 1))) : null,
    bitBytes = Math.ceil(length / 8);
  const size =
    type === BOOL
      ? bitBytes
      : type >= TEXT
        ? (offsets?.[length] ?? 0) * (type === IDS ? 4 : 1)
        : length * NUMBER_ARRAYS[type].BYTES_PER_ELEMENT;
  return {
    name,
    type,
    values: copy(values, size),
    offsets,
    validity: validity ? new Uint8Array(copy(validity, bitBytes)) : null,
  };
}

/** @param {Uint8Array} bits @param {number} row */
const bitAt = (bits, row) => ((bits[row >> 3] >> (row & 7)) & 1) === 1;

/** @param {PackedColumn} column @param {number} length @returns {Table['columns'][string]} */
function unpackColumn({type, values, offsets, validity}, length) {
  const items = new (NUMBER_ARRAYS[type] ?? (type === IDS ? Uint32Array : Uint8Array))(values);
  if (type < BOOL && !validity) return items;
  const bytes = new Uint8Array(values),
    decoder = new TextDecoder('utf-8', {ignoreBOM: true});
  /** @param {number} row @returns {Value} */
  function valueAt(row) {
    if (!offsets) return type === BOOL ? bitAt(bytes, row) : items[row];
    const part = items.subarray(offsets[row], offsets[row + 1]);
    return type === TEXT ? decoder.decode(part) : /** @type {Uint32Array} */ (part);
  }
  return Array.from({length}, (_, row) => (validity && !bitAt(validity, row) ? null : valueAt(row)));
}

/** @param {{length: number, columns: PackedColumn[]}} table @returns {Table} */
export const unpackTable = ({length, columns}) => ({
  length,
  columns: Object.fromEntries(columns.map((column) => [column.name, unpackColumn(column, length)])),
});

/** @param {Table} table */
const rowsOf = ({length, columns}) =>
  Array.from(
    {length},
    (_, row) =>
      /** @type {Record<string, any>} */ (
        Object.fromEntries(Object.entries(columns).map(([name, column]) => [name, column[row]]))
      ),
  );

/**
 * @param {(name: 'samples' | 'stacks' | 'frames' | 'threads') => Promise<Table>} table
 * @returns {AsyncGenerator<Sample, void>}
 */
export async function* samplesOf(table) {
  const frames = /** @type {Frame[]} */ (rowsOf(await table('frames'))),
    threads = rowsOf(await table('threads'));
  const stacks = rowsOf(await table('stacks')).map((stack) => Array.from(stack.frames, (id) => frames[id]));
  const {length, columns} = /** @type {{length: number, columns: Record<string, any>}} */ (await table('samples'));
  for (let row = 0; row < length; row++) {
    const {pid, tid, name, process} = threads[columns.thread[row]];
    yield {
      event: columns.event[row],
      count: Number(columns.count[row]),
      period: columns.period[row],
      timeNs: columns.time_ns[row],
      pid,
      tid,
      cpu: columns.cpu[row],
      thread: name,
      process,
      frames: stacks[columns.stack[row]],
    };
  }
}
