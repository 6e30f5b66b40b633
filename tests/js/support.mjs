// What the tests of the package and the web app share. `run` has installed the package in the folder $PROJECT.
import {spawnSync} from 'node:child_process';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import {after} from 'node:test';
import zlib from 'node:zlib';
import {scratch} from '../viewers/support.mjs';

export const inProject = (...parts) => path.join(process.env.PROJECT, ...parts);
export const PACKAGE = inProject('node_modules/perfconv');
export const DIALECTS = ['perf/demo.data', 'simpleperf/demo.data', 'hiperf/app.data'];
/** Of corpus/symfs/demo. */
export const BUILD_IDS = {
  demo: 'ab8c54c928f2b4d42b4e3c91758e1a91a8d20d02',
  'libnoise.so': '72f64035922a9456158512690b15228c9bee5dfc',
};
export const OBFUSCATED = 'main;a.b.c 3\n';
export const MAPPING = '# compiler: R8\r\nshop.Basket -> a.b:\r\n    void total() -> c\r\n';

/** Names on which the demanglers go deep into the stack, leave by longjmp(), or depend on a struct's layout. */
export const hardNames = (...depths) =>
  [
    ...depths.flatMap((depth) => [
      `_Z1f${'P'.repeat(depth)}i`,
      `_Z1f${'1AI'.repeat(depth / 5)}i${'E'.repeat(depth / 5)}`,
      `_RINvC1a1f${'R'.repeat(depth)}uE`,
    ]),
    `_Z1f1AIiiE${[...'0123456789ABCDEFGHIJKLMNOPQRSTUVWXY'].map((id) => `S_IS${id}_S${id}_E`).join('')}`,
    '_Z1fIJiEE1BIXsr1AE1xEEDpT_',
    '_Z1fIJiEE1BIXsr1A1xEEDpT_',
  ]
    .map((name, index) => `${name} ${index + 1}\n`)
    .join('');

export const newFolder = () => fs.mkdtempSync(path.join(scratch, 'case-'));
export const unpacked = (bytes) =>
  bytes[0] === 0x1f && bytes[1] === 0x8b ? zlib.gunzipSync(bytes) : Buffer.from(bytes);

/** What the native command writes. Like the library, it is to leave this machine's binaries alone. */
export function native(args, options = {}) {
  const {status, stdout, stderr} = spawnSync(
    process.env.PERFCONV,
    [...args, ...(args.includes('--symfs') ? [] : ['--symfs', newFolder()])],
    {maxBuffer: 1 << 28, ...options},
  );
  if (status !== 0 && status !== 3) throw new Error(`perfconv ${args.join(' ')}: ${stderr}`);
  return unpacked(stdout);
}

/** Saves the code as a module of the project, and imports it. */
export function importInProject(name, code) {
  fs.writeFileSync(inProject(name), code);
  return import(inProject(name));
}

/** Returns the address of a server on loopback, which lasts until the tests of this file end. */
export async function serve(handle) {
  const server = http.createServer(handle);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/`;
}
