// The machine and the process, as Node knows them.

import {spawn} from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import {fail} from '../host.js';
import {openFileOn, sleep} from './files.js';
/** @import {System} from '../host.js' */

/** The ELF image that Linux maps into every process. */
function vdso() {
  const [, start, end] =
    /^(\w+)-(\w+) .*\[vdso\]$/m.exec(fs.readFileSync('/proc/self/maps', 'latin1')) ?? fail('ENOENT');
  const address = BigInt(`0x${start}`),
    image = Buffer.alloc(Number(BigInt(`0x${end}`) - address));
  const fd = fs.openSync('/proc/self/mem', 'r');
  try {
    return image.subarray(0, fs.readSync(fd, image, 0, image.length, address));
  } finally {
    fs.closeSync(fd);
  }
}

/** @param {string[]} words */
function startCommand([program, ...parameters]) {
  const child = spawn(program, parameters, {stdio: 'inherit'}).on('error', () => {});
  child.unref();
  if (!child.pid) fail('ENOENT');
}

/** @type {Partial<Record<string, string>>} */
const OPENERS = {darwin: 'open', win32: 'explorer.exe'};

/** @param {System['filesAt']} filesAt @returns {System} */
export const nodeSystem = (filesAt) => ({
  filesAt,
  facts: {
    platform: process.platform,
    processId: String(process.pid),
    userId: String(process.geteuid?.() ?? 0),
    temporaryFolder: os.tmpdir(),
    hostName: os.hostname(),
    kernelRelease: os.release(),
    get workingFolder() {
      return process.cwd();
    },
  },
  variables: process.env,
  monotonicNs: process.hrtime.bigint,
  inherited: openFileOn,
  sleep,
  vdso,
  startCommand,
  openFile: (path) => startCommand([OPENERS[process.platform] ?? 'xdg-open', path]),
});
