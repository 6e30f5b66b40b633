// Makes what the caller gave look like files: bytes and Blobs like regular ones, and streams like pipes.
//
// An input needs only a descriptor, which also works under `no_files`. A folder, and the value of an option such as
// `symdir`, needs a path, and gets one in a tree that can only be read. In a browser that tree is all there is.

import {encodePath, fail} from './host.js';
/** @import {Files, OpenFile, Status} from './host.js' */
/** @import {Caller, GivenFile} from './messages.d.ts' */

const PIPE = 0o010644,
  FOLDER = 0o040755,
  REGULAR = 0o100644;
const NO_REAL_DEVICE = 2n ** 64n - 1n;

// Each slice costs a round trip to another thread or process, so they grow for as long as a file is read in order.
const SMALLEST_SLICE_BYTES = 64 << 10,
  LARGEST_SLICE_BYTES = 4 << 20;

let lastInode = 0;

/** @param {number} mode @param {number} size @returns {Status} */
const statusOf = (mode, size = 0, inode = ++lastInode) => ({
  mode: BigInt(mode),
  dev: NO_REAL_DEVICE,
  ino: BigInt(inode),
  size: BigInt(size),
  mtimeNs: 0n,
  ctimeNs: 0n,
  uid: 0n,
  gid: 0n,
  nlink: 1n,
});

/** @param {Uint8Array} from @param {Uint8Array} into */
function copy(from, into) {
  into.set(from.subarray(0, into.length));
  return Math.min(from.length, into.length);
}

/** @param {Caller} caller @param {GivenFile} file @param {Status} status @returns {OpenFile} */
function openSlices(caller, {handle, size}, status) {
  /** @type {Uint8Array} */
  let slice = new Uint8Array();
  let start = 0,
    position = 0;
  return {
    status: () => status,
    position: () => position,
    read(into, offset) {
      const from = offset < 0 ? position : offset,
        end = start + slice.length;
      if (from >= size) return 0;
      if (from < start || from >= end) {
        const wanted = Math.max(from === end ? 2 * slice.length : 0, into.length, SMALLEST_SLICE_BYTES);
        slice = caller.slice(handle, from, Math.min(from + Math.min(wanted, LARGEST_SLICE_BYTES), size));
        start = from;
      }
      const count = copy(slice.subarray(from - start), into);
      if (offset < 0) position += count;
      return count;
    },
  };
}

/** @param {Caller} caller @param {GivenFile} file @param {Status} status @returns {OpenFile} */
function openStream(caller, {handle}, status) {
  /** @type {Uint8Array} */
  let rest = new Uint8Array();
  return {
    status: () => status,
    read(into) {
      if (!rest.length) rest = caller.pull(handle);
      const count = copy(rest, into);
      rest = rest.subarray(count);
      return count;
    },
  };
}

/** @param {Caller} caller @param {GivenFile} file */
export const openGiven = (caller, file) =>
  file.size < 0 ? openStream(caller, file, statusOf(PIPE)) : openSlices(caller, file, statusOf(REGULAR, file.size));

/** @param {Caller} caller @returns {OpenFile} */
export function openOutput(caller) {
  const status = statusOf(PIPE);
  return {status: () => status, write: (bytes) => (caller.write(bytes.slice()), bytes.length)};
}

/** A temporary file in JavaScript's memory, of which there is more than the module's 4 GiB. @returns {OpenFile} */
function openScratch() {
  const PAGE_BYTES = 1 << 20,
    inode = ++lastInode;
  /** @type {Uint8Array[]} */
  const pages = [];
  let size = 0,
    position = 0;
  /** @param {number} at */
  const restOfPage = (at) =>
    (pages[Math.floor(at / PAGE_BYTES)] ??= new Uint8Array(PAGE_BYTES)).subarray(at % PAGE_BYTES);
  /** @param {number} offset @param {(at: number) => number} move */
  function moved(offset, move) {
    const at = offset < 0 ? position : offset,
      count = move(at);
    if (offset < 0) position += count;
    if (count) size = Math.max(size, at + count);
    return count;
  }
  return {
    status: () => statusOf(REGULAR, size, inode),
    position: () => position,
    read: (into, offset) => moved(offset, (at) => (at < size ? copy(restOfPage(at).subarray(0, size - at), into) : 0)),
    write: (bytes, offset) => moved(offset, (at) => copy(bytes, restOfPage(at))),
  };
}

/** @typedef {{status: Status, file?: GivenFile, children?: Map<string, Entry>}} Entry */

/** @returns {Entry} */
const newFolder = () => ({status: statusOf(FOLDER), children: new Map()});

/** The names in a path, once `.` and `..` are resolved. Nothing leads above its start. @param {string} path */
const partsOf = (path) =>
  path
    .split('/')
    .reduce(
      (parts, part) => (part === '..' ? parts.slice(0, -1) : part && part !== '.' ? [...parts, part] : parts),
      /** @type {string[]} */ ([]),
    );

/** @implements {Files} */
export class GivenTree {
  #root = newFolder();
  openScratch = openScratch;

  /** @param {Caller} caller @param {string} prefix Of each path that mount() gives. */
  constructor(caller, prefix) {
    this.caller = caller;
    this.prefix = prefix;
  }

  /** Returns its path. @param {GivenFile | {name: string, files: GivenFile[]}} given */
  mount(given) {
    const name = partsOf(given.name).at(-1) ?? 'input';
    let path = this.prefix + name;
    for (let copyNumber = 2; this.#lookUp(encodePath(path)); copyNumber++)
      path = `${this.prefix}(${copyNumber})/${name}`;
    if (!('files' in given)) {
      this.#add(path, given);
    } else {
      this.#add(path);
      for (const file of given.files) this.#add(`${path}/${partsOf(file.name).join('/')}`, file);
    }
    return path;
  }

  /** @param {string} path @param {GivenFile} [file] */
  #add(path, file) {
    partsOf(encodePath(path)).reduce(({children}, name, index, {length}) => {
      const isFile = file && index === length - 1;
      if (!children || (isFile && children.has(name))) throw new TypeError(`two of the files clash at ${path}`);
      if (isFile && file.size < 0) throw new TypeError(`${path} is a stream, where bytes or a Blob are needed`);
      const entry = children.get(name) ?? (isFile ? {status: statusOf(REGULAR, file.size), file} : newFolder());
      children.set(name, entry);
      return entry;
    }, this.#root);
  }

  /** @param {string} path */
  #lookUp(path) {
    return partsOf(path).reduce(
      (entry, name) => entry?.children?.get(name),
      /** @type {Entry | undefined} */ (this.#root),
    );
  }

  /** @param {string} path */
  status(path) {
    return this.#lookUp(path)?.status ?? fail('ENOENT');
  }

  /** @param {string} path */
  realPath(path) {
    return this.#lookUp(path) ? `/${partsOf(path).join('/')}` : fail('ENOENT');
  }

  /** @param {string} path */
  list(path) {
    return [...((this.#lookUp(path) ?? fail('ENOENT')).children ?? fail('ENOTDIR')).keys()];
  }

  /** @param {string} path @param {string[]} flags @returns {OpenFile} */
  open(path, flags) {
    if (!flags.includes('O_RDONLY')) fail('EROFS');
    const {status, file} = this.#lookUp(path) ?? fail('ENOENT');
    return file ? openSlices(this.caller, file, status) : {status: () => status, read: () => fail('EISDIR')};
  }
}
