// Writes a tar archive, for an output of several files. The content is not read, since a tar has no checksum of it.

const BLOCK_BYTES = 512;
const encoder = new TextEncoder();

/** A POSIX header and the content, padded. @param {'0' | 'x'} type @param {string} name @param {Blob} content */
function entry(type, name, content) {
  const header = new Uint8Array(BLOCK_BYTES);
  const put = (/** @type {number} */ offset, /** @type {string} */ text, room = 100) =>
    encoder.encodeInto(text, header.subarray(offset, offset + room));
  const octal = (/** @type {number} */ number, /** @type {number} */ digits) =>
    number.toString(8).padStart(digits, '0');
  put(0, name);
  put(100, `${octal(0o600, 7)}\0${octal(0, 7)}\0${octal(0, 7)}\0`); // The mode, the owner and the group.
  put(124, `${octal(content.size, 11)}\0${octal(Math.floor(Date.now() / 1000), 11)}\0`);
  put(148, `${' '.repeat(8)}${type}`); // The checksum counts as spaces.
  put(257, 'ustar\x0000');
  put(
    148,
    `${octal(
      header.reduce((sum, byte) => sum + byte),
      6,
    )}\0`,
  );
  return [header, content, new Uint8Array((BLOCK_BYTES - (content.size % BLOCK_BYTES)) % BLOCK_BYTES)];
}

/** A pax record, which holds a path of any length. It begins with its own length. @param {string} path */
function pathRecord(path) {
  const rest = encoder.encode(` path=${path}\n`),
    digits = String(rest.length + String(rest.length).length).length;
  return new Blob([String(rest.length + digits), rest]);
}

/** @param {{path: string, content: Blob}[]} files */
export const tarOf = (files) =>
  new Blob([
    ...files.flatMap(({path, content}) => [...entry('x', 'PaxHeader', pathRecord(path)), ...entry('0', path, content)]),
    new Uint8Array(2 * BLOCK_BYTES),
  ]);
