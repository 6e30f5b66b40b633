// What the tests of all viewers share. `run` sets $PERFCONV and $VIEWERS.
import {execFileSync} from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {fileURLToPath} from 'node:url';

export const corpus = (name) => fileURLToPath(new URL(`../../corpus/${name}`, import.meta.url));
export const installed = (...parts) => path.join(process.env.VIEWERS, ...parts);
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'perfconv-viewers-'));
process.on('exit', () => fs.rmSync(scratch, {recursive: true, force: true}));

export const RECORDINGS = ['simpleperf/demo.data', 'simpleperf/tracepoint.data', 'perf/demo.data'];
export const HOSTILE_NAMES = ['</script><img src=x onerror="document.title=1">', '<!--<script>', '"\\\u2028&lt'];

/** Each event's name, samples and period, as the recording's own tool counts them. */
export const expectedEvents = (name) => JSON.parse(fs.readFileSync(corpus(`${name}.json`))).events;

export function run(program, args, options = {}) {
  return execFileSync(program, args, {encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28, ...options});
}

let files = 0;

export function textFile(content) {
  const file = path.join(scratch, `${files++}.txt`);
  fs.writeFileSync(file, content);
  return file;
}

/** Runs perfconv, and returns the path of an output with that extension. */
export function convert(extension, ...args) {
  const output = path.join(scratch, `${files++}${extension}`);
  run(process.env.PERFCONV, [...args, '--symfs', corpus('symfs'), '-o', output]);
  return output;
}

export function findProgram(name) {
  return process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, name)).find(fs.existsSync);
}

/** Options for a test: it is skipped if a program in PATH, or a path under $VIEWERS, is missing. */
export function needing(...things) {
  const missing = things.find((thing) => !(thing.includes('/') ? fs.existsSync(installed(thing)) : findProgram(thing)));
  return {skip: missing ? `needs ${missing}` : false};
}
