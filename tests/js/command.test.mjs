// The package's command, against the native one.
import assert from 'node:assert/strict';
import {execFileSync, spawn, spawnSync} from 'node:child_process';
import {once} from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import {setTimeout} from 'node:timers/promises';
import {corpus} from '../viewers/support.mjs';
import {inProject, newFolder, unpacked} from './support.mjs';

const COMMAND = inProject('node_modules/.bin/perfconv');
const [PERF, DEMO, SLOWER] = ['perf/demo.data', 'simpleperf/demo.data', 'simpleperf/slower.data'].map(corpus);

/** All that a shell script leaves: its status, both streams, and the files in its folder. `$P` is the command. */
function outcome(command, script) {
  const cwd = newFolder(),
    env = {...process.env, P: command, C: corpus('.'), S: corpus('symfs'), PERF, DEMO, SLOWER};
  const {status, stdout, stderr} = spawnSync('bash', ['-c', script], {
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
    maxBuffer: 1 << 28,
  });
  const files = fs
    .readdirSync(cwd, {recursive: true})
    .sort()
    .map((name) => {
      const file = path.join(cwd, name),
        status = fs.lstatSync(file);
      return [name, status.mode, status.isFile() ? unpacked(fs.readFileSync(file)).toString('latin1') : ''];
    });
  return {status, stdout: unpacked(stdout).toString('latin1'), stderr: String(stderr), files};
}

/** A name, the expected status, and a script. */
const SCRIPTS = [
  [
    'every corpus folder, merged',
    0,
    '$P --symfs $S -o all.pb.gz -j2 $C/{perf,simpleperf,hiperf,art-trace,htrace,perfetto,pprof,firefox,cpuprofile,perf-script}',
  ],
  [
    'several formats',
    0,
    'for f in flamegraph firefox perfetto hiperf; do $P --symfs $S $PERF --to $f -o out.$f || exit; done',
  ],
  [
    'a recording with its folder of names, twice',
    0,
    '$P $DEMO --to perf -o x.data && $P $SLOWER --to perf -o x.data && $P top x.data',
  ],
  ["unwinding, with this machine's files", 0, '$P --symdir $S $C/perf/stack-dumps.data --to folded'],
  ['a pipe, and the report', 0, 'gzip < $DEMO | $P --to folded --report report.json'],
  ['standard input after its first line', 0, '(echo skip; cat $DEMO) > in; (read; $P top) < in'],
  ['a FIFO whose writer is late', 0, 'mkfifo in; (sleep 1; cat $DEMO > in) & $P top in'],
  [
    'UTF-16, and names outside ASCII',
    0,
    'printf "主;😀 2\\r\\n" | iconv -f utf8 -t utf16 > 火.txt; $P 火.txt -o 焰.folded',
  ],
  [
    'a link, a descriptor and a private input',
    0,
    'install -m 600 $DEMO in; ln -s real link; $P in --to top -o link; echo first > log; $P top in -o /dev/fd/3 3>> log',
  ],
  ['info, with its dates', 0, '$P info $C/hiperf/app.data; $P info --json $DEMO'],
  [
    'a batch',
    0,
    'cp $DEMO $SLOWER .; $P batch -q -j2 --to folded -o out demo.data slower.data > /dev/null; cat out/*.folded; rm -r out',
  ],
  ['the gate', 4, '$P diff --fail-above 5 $DEMO $SLOWER'],
  ['damage', 3, 'head -c 20000 $PERF > cut; $P --symfs $S cut -o cut.folded'],
  ['an output that is the input', 2, 'cp $DEMO in; $P in --to top -o in'],
  ['a missing file', 1, '$P missing -o out.pb.gz'],
  ['a full disk', 1, '$P $DEMO -o /dev/full'],
];

for (const [name, status, script] of SCRIPTS) {
  test(`the command is like the native one: ${name}`, () => {
    const expected = outcome(process.env.PERFCONV, script);
    assert.equal(expected.status, status, expected.stderr);
    assert.deepEqual(outcome(COMMAND, script), expected);
  });
}

test('npx finds the command', () => {
  const text = execFileSync('npx', ['--offline', '--no', '--', 'perfconv', '--version'], {
    cwd: inProject(),
    encoding: 'utf8',
  });
  assert.equal(
    text.split('\n')[0],
    `perfconv ${JSON.parse(fs.readFileSync(inProject('node_modules/perfconv/package.json'))).version}`,
  );
});

test('a signal ends the command, which writes its report and leaves no output', async () => {
  const cwd = newFolder(),
    child = spawn(COMMAND, ['-', '-o', 'out.folded', '--report', 'report.json'], {
      cwd,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
  child.stdin.on('error', () => {});
  const feed = () => new Promise((resolve) => child.stdin.write('main;work 1\n'.repeat(100_000), resolve));
  await feed(); // More than a pipe holds, so the job is running.
  const ended = once(child, 'exit');
  child.kill('SIGTERM');
  while (child.signalCode === null && child.exitCode === null)
    await Promise.race([feed().then(() => setTimeout(10)), ended]);
  assert.equal(child.signalCode, 'SIGTERM');
  assert.deepEqual(fs.readdirSync(cwd), ['report.json']);
  assert.match(JSON.parse(fs.readFileSync(path.join(cwd, 'report.json'))).error, /cancel|interrupt/);
});

test('a lock is kept while its owner lives, and no longer', async () => {
  const {takeLock} = await import(inProject('node_modules/perfconv/src/node/lock.js')),
    file = path.join(newFolder(), 'lock');
  const release = takeLock(file);
  assert.throws(() => takeLock(file), {code: 'EBUSY'});
  release();
  fs.writeFileSync(file, String(spawnSync('true').pid));
  takeLock(file)();
  assert.ok(!fs.existsSync(file));
});
