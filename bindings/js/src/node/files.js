// The machine's files, through Node's synchronous calls.

import {randomBytes} from 'node:crypto';
import fs from 'node:fs';
import tty from 'node:tty';
import {workerData} from 'node:worker_threads';
import {fail} from '../host.js';
import {takeLock} from './lock.js';
/** @import {Files, OpenFile} from '../host.js' */

const MOST_LINKS = 40; // As Linux has it.
const IS_WINDOWS = process.platform === 'win32';

/** @param {string} path */
const bytesOf = (path) => Buffer.from(path, 'latin1');
/** @param {unknown} error */
const codeOf = (error) => /** @type {{code?: string}} */ (error).code;

const neverSet = new Int32Array(new SharedArrayBuffer(4));
/** @param {number} milliseconds */
export const sleep = (milliseconds) => void Atomics.wait(neverSet, 0, 0, milliseconds);

/** Node has no poll(), so a pipe that is not ready is tried again after a moment. @param {() => number} transfer */
function withPause(transfer) {
  try {
    return transfer();
  } catch (error) {
    if (codeOf(error) === 'EOF') return 0; // The end of a pipe, on Windows.
    if (codeOf(error) === 'EAGAIN') sleep(1);
    throw error;
  }
}

/** Node cannot ask for the position of a descriptor that it inherited, but Linux shows it. @param {number} fd */
const inheritedPosition = (fd) =>
  Number((/^pos:\s*(\d+)/.exec(fs.readFileSync(`/proc/self/fdinfo/${fd}`, 'latin1')) ?? fail('ESPIPE'))[1]);

/** @param {number} fd @returns {OpenFile} */
export const openFileOn = (fd) => ({
  status: () => fs.fstatSync(fd, {bigint: true}),
  read: (into, offset) => withPause(() => fs.readSync(fd, into, 0, into.length, offset < 0 ? null : offset)),
  write: (bytes, offset) => withPause(() => fs.writeSync(fd, bytes, 0, bytes.length, offset < 0 ? null : offset)),
  position: () => inheritedPosition(fd),
  sync: () => fs.fsyncSync(fd),
  setMode: (mode) => fs.fchmodSync(fd, mode),
  setGroup: (group) => fs.fchownSync(fd, -1, group),
  terminalColumns: () => (tty.isatty(fd) ? (workerData?.columns?.[fd] ?? 0) : fail('ENOTTY')),
  close: () => fs.closeSync(fd),
});

/** @type {Files['open']} */
function open(path, flagNames, mode) {
  const constants = /** @type {Record<string, number | undefined>} */ (fs.constants);
  let flags = flagNames.reduce((all, name) => all | (constants[name] ?? 0), 0);
  // Without poll(), a FIFO that has no writer yet would seem to have ended. So here the first read opens it, and waits.
  const isFifo = flagNames.includes('O_NONBLOCK') && fs.statSync(bytesOf(path)).isFIFO();
  if (isFifo) flags &= ~fs.constants.O_NONBLOCK;
  let opened = isFifo ? undefined : openFileOn(fs.openSync(bytesOf(path), flags, mode)),
    position = 0,
    unlock = () => {};
  const file = () => (opened ??= openFileOn(fs.openSync(bytesOf(path), flags)));
  return {
    ...opened,
    status: () => opened?.status() ?? realFiles.status(path, true),
    position: () => position,
    read(into, offset) {
      const count = file().read?.(into, offset) ?? 0;
      if (offset < 0) position += count;
      return count;
    },
    lock: () => void (unlock = takeLock(bytesOf(`${path}.lock`))),
    close() {
      unlock();
      opened?.close?.();
    },
  };
}

/** @param {string} path */
const realPath = (path) => {
  const real = fs.realpathSync.native(bytesOf(path), 'latin1');
  return IS_WINDOWS ? real.replaceAll('\\', '/') : real;
};

/** @param {string} path @returns {[folder: string, name: string]} */
function split(path) {
  const end = path.lastIndexOf('/') + 1;
  return [path.slice(0, end), path.slice(end)];
}

/** The folder of descriptors that a path such as /dev/fd/3 is in, if it is. @param {string} path */
function descriptorFolderOf(path) {
  const [folder, name] = split(path);
  const real = /^\d{1,9}$/.test(name) && fs.existsSync(bytesOf(`${folder}.`)) ? realPath(`${folder}.`) : '';
  return /^\/(dev|proc\/\d.*)\/fd$/.test(real) ? real : undefined;
}

/** @param {string} path */
function linkTarget(path) {
  try {
    return fs.readlinkSync(bytesOf(path), 'latin1');
  } catch {
    return undefined;
  }
}

/** @type {Files} */
export const realFiles = {
  status: (path, followsLinks) => (followsLinks ? fs.statSync : fs.lstatSync)(bytesOf(path), {bigint: true}),
  realPath,
  list: (path) => fs.readdirSync(bytesOf(path), 'latin1'),
  open,
  checkWritable: (path) => fs.accessSync(bytesOf(path), fs.constants.W_OK),
  makeFolder: (path, mode) => fs.mkdirSync(bytesOf(path), mode),
  rename: (from, to) => fs.renameSync(bytesOf(from), bytesOf(to)),

  openScratch(folder) {
    const path = `${folder}/perfconv-${randomBytes(8).toString('hex')}`,
      file = open(path, ['O_RDWR', 'O_CREAT', 'O_EXCL'], 0o600);
    fs.unlinkSync(bytesOf(path));
    return file;
  },

  followLinks(path) {
    for (let links = 0; links < MOST_LINKS; links++) {
      const target = descriptorFolderOf(path) ? undefined : linkTarget(path);
      if (target === undefined) return path;
      path = (IS_WINDOWS ? /^(\w:)?[\\/]/ : /^\//).test(target) ? target : split(path)[0] + target;
    }
    return fail('ELOOP');
  },

  descriptorNamed(path) {
    const folder = descriptorFolderOf(path) ?? fail('ENOENT');
    return folder === '/dev/fd' || folder.startsWith(`${realPath('/proc/self')}/`)
      ? Number(split(path)[1])
      : fail('EPERM');
  },

  // The real path spells each name as it is stored. If it differs in more than case, that was a link.
  hasExactName(path) {
    if (process.platform === 'linux') return true;
    const [, name] = split(path),
      [, stored] = split(realPath(path));
    return name === stored || name.toLowerCase() !== stored.toLowerCase();
  },

  remove(path, withContent) {
    if (withContent) fs.rmSync(bytesOf(path), {recursive: true});
    else if (fs.lstatSync(bytesOf(path)).isDirectory()) fs.rmdirSync(bytesOf(path));
    else fs.unlinkSync(bytesOf(path));
  },
};
