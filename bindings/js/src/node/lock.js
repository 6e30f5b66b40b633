// Node has no flock(). A lock is a file that names its owner's process, and is void once that process has ended.

import fs from 'node:fs';
import {fail} from '../host.js';

/** A lock that is still empty after this long had an owner that was killed as it made it. */
const WRITING_MS = 5000;

/** @param {Buffer} path */
function isHeld(path) {
  const owner = Number(
    fs.readFileSync(path, {
      encoding: 'latin1',
      flag: /** @type {any} */ (fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK),
    }),
  );
  if (!(owner > 0)) return Date.now() - fs.statSync(path).mtimeMs < WRITING_MS;
  try {
    return process.kill(owner, 0); // Signal 0 only asks whether it exists.
  } catch (error) {
    return /** @type {{code?: string}} */ (error).code === 'EPERM';
  }
}

/** Returns the function that releases it, or throws EBUSY. @param {Buffer} path */
export function takeLock(path) {
  const release = () => fs.rmSync(path, {force: true});
  if (fs.existsSync(path) && !isHeld(path)) release();
  try {
    fs.writeFileSync(path, String(process.pid), {flag: 'wx'});
  } catch (error) {
    throw /** @type {{code?: string}} */ (error).code === 'EEXIST' ? fail('EBUSY') : error;
  }
  return release;
}
