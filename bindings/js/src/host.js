// The functions of core/os/wasm_host.h. They take arguments out of the module's memory, call a System, and turn what
// that throws into an errno.

/** @import {Functions, Instance} from './module.js' */

/**
 * @typedef {Record<'mode' | 'dev' | 'ino' | 'size' | 'mtimeNs' | 'ctimeNs' | 'uid' | 'gid' | 'nlink', bigint>} Status
 * @typedef {Partial<Record<'platform' | 'processId' | 'userId' | 'workingFolder' | 'temporaryFolder' | 'hostName' |
 *   'kernelRelease', string>>} Facts
 *
 * @typedef {object} OpenFile An offset of -1 stands for the file's position.
 * @property {() => Status} status
 * @property {(into: Uint8Array, offset: number) => number} [read]
 * @property {(bytes: Uint8Array, offset: number) => number} [write]
 * @property {() => number} [position]
 * @property {() => void} [sync]
 * @property {() => void} [lock]
 * @property {(mode: number) => void} [setMode]
 * @property {(group: number) => void} [setGroup]
 * @property {() => number} [terminalColumns]
 * @property {() => void} [close]
 *
 * @typedef {object} Files A path is a string of its bytes, one in each character, since it need not be UTF-8.
 * @property {(path: string, followsLinks: boolean) => Status} status
 * @property {(path: string) => string} realPath
 * @property {(path: string) => string[]} list
 * @property {(path: string, flags: string[], mode: number) => OpenFile} open
 * @property {(folder: string) => OpenFile} openScratch
 * @property {(path: string) => string} [followLinks]
 * @property {(path: string) => number} [descriptorNamed]
 * @property {(path: string) => boolean} [hasExactName]
 * @property {(path: string) => void} [checkWritable]
 * @property {(path: string, mode: number) => void} [makeFolder]
 * @property {(from: string, to: string) => void} [rename]
 * @property {(path: string, withContent: boolean) => void} [remove]
 *
 * @typedef {object} System
 * @property {(path: string) => Files} filesAt
 * @property {Facts} facts
 * @property {Record<string, string | undefined>} variables
 * @property {() => bigint} monotonicNs
 * @property {(fd: number) => OpenFile} [inherited] One of the process's own descriptors.
 * @property {(milliseconds: number) => void} [sleep]
 * @property {() => Uint8Array} [vdso]
 * @property {(words: string[]) => void} [startCommand]
 * @property {(path: string) => void} [openFile]
 */

/** WASI's numbers, which Emscripten's C library has too. @type {Record<string, number>} */
const ERRNO = {
  EACCES: 2,
  EAGAIN: 6,
  EBADF: 8,
  EBUSY: 10,
  ECONNRESET: 15,
  EDQUOT: 19,
  EEXIST: 20,
  EFBIG: 22,
  EINTR: 27,
  EINVAL: 28,
  EIO: 29,
  EISDIR: 31,
  ELOOP: 32,
  EMFILE: 33,
  EMLINK: 34,
  ENAMETOOLONG: 37,
  ENFILE: 41,
  ENODEV: 43,
  ENOENT: 44,
  ENOMEM: 48,
  ENOSPC: 51,
  ENOSYS: 52,
  ENOTDIR: 54,
  ENOTEMPTY: 55,
  ENOTTY: 59,
  ENXIO: 60,
  EPERM: 63,
  EPIPE: 64,
  EROFS: 69,
  ESPIPE: 70,
  ESTALE: 72,
  ETXTBSY: 74,
  EXDEV: 75,
};

/** Above any descriptor that the process could have inherited. */
const FIRST_DESCRIPTOR = 1 << 30;

/** Throws as Node's file functions do. @param {string} code @returns {never} */
export function fail(code) {
  throw Object.assign(new Error(code), {code});
}

/** @param {Uint8Array} bytes */
const binaryOf = (bytes) => bytes.reduce((text, byte) => text + String.fromCharCode(byte), '');

/** The string of a text's bytes in UTF-8. @param {string} text */
export const encodePath = (text) => binaryOf(new TextEncoder().encode(text));

export class Host {
  /** @type {Map<number, OpenFile>} */
  #open = new Map();
  #nextDescriptor = FIRST_DESCRIPTOR;

  /** @param {System} system @param {() => void} beforeEachCall */
  constructor(system, beforeEachCall = () => {}) {
    this.system = system;
    this.beforeEachCall = beforeEachCall;
  }

  /** Gives a file a descriptor. @param {OpenFile} file */
  add(file) {
    this.#open.set(this.#nextDescriptor, file);
    return this.#nextDescriptor++;
  }

  /** @param {number} fd */
  close(fd) {
    const file = this.#file(fd);
    this.#open.delete(fd);
    file.close?.();
  }

  closeAll() {
    for (const fd of this.#open.keys()) this.close(fd);
  }

  /** @param {number} fd */
  #file(fd) {
    return (
      this.#open.get(fd) ??
      (fd >= 0 && fd < FIRST_DESCRIPTOR ? this.system.inherited?.(fd) : undefined) ??
      fail('EBADF')
    );
  }

  /** @param {Instance} instance @returns {Functions} */
  imports(instance) {
    const calls = Object.entries(this.#calls(instance)).map(([name, call]) => [
      name,
      (/** @type {any[]} */ ...parameters) => {
        this.beforeEachCall();
        try {
          return call(...parameters) ?? 0;
        } catch (error) {
          const {code} = /** @type {{code?: unknown}} */ (error);
          if (code === undefined && !(error instanceof RangeError)) throw error;
          return -(code === undefined ? ERRNO.ENOMEM : (ERRNO[String(code)] ?? ERRNO.EIO));
        }
      },
    ]);
    return Object.fromEntries(calls);
  }

  /** @param {Instance} instance @returns {Functions} */
  #calls(instance) {
    const {system} = this,
      file = (/** @type {number} */ fd) => this.#file(fd);
    const pathAt = (/** @type {number} */ pointer) => binaryOf(instance.stringBytes(pointer));

    /** @template T @param {number} pointer @param {(files: Files, path: string) => T} use */
    function onPath(pointer, use) {
      const path = pathAt(pointer);
      return use(system.filesAt(path), path);
    }

    /** @param {string | Uint8Array} bytes @param {number} out @param {number} room */
    function answer(bytes, out, room) {
      if (bytes.length <= room >>> 0) {
        instance
          .bytes(out, bytes.length)
          .set(typeof bytes === 'string' ? Uint8Array.from(bytes, (one) => one.charCodeAt(0)) : bytes);
      }
      return bytes.length;
    }

    /** @param {Status} status @param {number} out */
    const describe = ({mode, dev, ino, size, mtimeNs, ctimeNs, uid, gid, nlink}, out) =>
      new BigUint64Array(instance.buffer, out >>> 0, 9).set([mode, dev, ino, size, mtimeNs, ctimeNs, uid, gid, nlink]);

    const readOnly = () => fail('EROFS');

    return {
      status: (at, followsLinks, out) =>
        describe(
          onPath(at, (files, path) => files.status(path, Boolean(followsLinks))),
          out,
        ),
      open_status: (fd, out) => describe(file(fd).status(), out),
      real_path: (at, out, room) =>
        answer(
          onPath(at, (files, path) => files.realPath(path)),
          out,
          room,
        ),
      follow_links: (at, out, room) =>
        answer(
          onPath(at, (files, path) => files.followLinks?.(path) ?? path),
          out,
          room,
        ),
      descriptor_named: (at) => onPath(at, (files, path) => files.descriptorNamed?.(path) ?? fail('ENOENT')),
      has_exact_name: (at) => Number(onPath(at, (files, path) => files.hasExactName?.(path) ?? true)),
      check_writable: (at) => onPath(at, (files, path) => (files.checkWritable ?? readOnly)(path)),
      list: (at, out, room) => answer(onPath(at, (files, path) => files.list(path)).join('\0'), out, room),

      open: (at, flags, mode) =>
        this.add(onPath(at, (files, path) => files.open(path, instance.string(flags).split(' '), mode))),
      open_scratch: (at) => this.add(onPath(at, (files, path) => files.openScratch(path))),
      lock: (fd) => file(fd).lock?.(),
      close: (fd) => this.close(fd),
      read: (fd, offset, data, size) => file(fd).read?.(instance.bytes(data, size), offset) ?? fail('EBADF'),
      write: (fd, offset, data, size) => file(fd).write?.(instance.bytes(data, size), offset) ?? fail('EBADF'),
      position: (fd) => file(fd).position?.() ?? fail('ESPIPE'),
      sync: (fd) => file(fd).sync?.(),

      set_mode: (fd, mode) => file(fd).setMode?.(mode),
      set_group: (fd, group) => file(fd).setGroup?.(group >>> 0),
      make_folder: (at, mode) => onPath(at, (files, path) => (files.makeFolder ?? readOnly)(path, mode)),
      rename: (at, to) => onPath(at, (files, path) => (files.rename ?? readOnly)(path, pathAt(to))),
      remove: (at, withContent) => onPath(at, (files, path) => (files.remove ?? readOnly)(path, Boolean(withContent))),

      clock_ns: (isMonotonic) => (isMonotonic ? system.monotonicNs() : BigInt(Date.now()) * 1_000_000n),
      sleep: (milliseconds) => system.sleep?.(milliseconds),
      variable: (name, out, room) =>
        answer(encodePath(system.variables[instance.string(name)] || fail('ENOENT')), out, room),
      fact: (name, out, room) =>
        answer(
          encodePath(system.facts[/** @type {keyof Facts} */ (instance.string(name))] ?? fail('ENOENT')),
          out,
          room,
        ),
      vdso: (out, room) => answer(system.vdso?.() ?? '', out, room),

      terminal_columns: (fd) => file(fd).terminalColumns?.() ?? fail('ENOTTY'),
      open_file: (path) => (system.openFile ?? fail('ENOSYS'))(instance.string(path)),
      start_command(list) {
        const words = [];
        for (let at = list; instance.words(at, 1)[0]; at += 4) words.push(instance.string(instance.words(at, 1)[0]));
        (system.startCommand ?? fail('ENOSYS'))(words);
      },
    };
  }
}
