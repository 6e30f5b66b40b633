// The package's functions in Node.
import assert from 'node:assert/strict';
import {execFileSync, spawnSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import {PassThrough, Readable, Writable} from 'node:stream';
import test from 'node:test';
import {pathToFileURL} from 'node:url';
import zlib from 'node:zlib';
import {corpus, expectedEvents, installed, sum} from '../viewers/support.mjs';
import {
  BUILD_IDS,
  DIALECTS,
  MAPPING,
  OBFUSCATED,
  PACKAGE,
  hardNames,
  importInProject,
  inProject,
  native,
  newFolder,
  serve,
  unpacked,
} from './support.mjs';

const {PerfconvError, convert, diff, formats, info, read, writeDiff} = await importInProject(
  'all.js',
  'export * from "perfconv";',
);
const [PERF, DEMO, SLOWER, SYMFS] = ['perf/demo.data', 'simpleperf/demo.data', 'simpleperf/slower.data', 'symfs'].map(
  corpus,
);
const text = ({data}) => Buffer.from(data).toString();
const folded = async (source, options) => text(await convert(source, null, {to: 'folded', ...options}));
const nativeJson = (...args) => JSON.parse(native([...args, '--json']));
const binary = (name) => fs.readFileSync(corpus(`symfs/demo/${name}`));

function* endless() {
  for (;;) yield 'main;work 1\n'.repeat(10_000);
}

test('every format of each dialect has the native bytes', async () => {
  const writable = (await formats()).filter((format) => format.writable);
  assert.ok(writable.length >= 14);
  for (const source of DIALECTS.map(corpus)) {
    for (const {name: to} of writable) {
      const {data} = await convert(source, null, {to, symfs: SYMFS});
      const file = path.join(newFolder(), 'out');
      native([source, '--to', to, '--symfs', SYMFS, '-o', file]);
      assert.ok(unpacked(data).equals(unpacked(fs.readFileSync(file))), `${source} to ${to}`);
    }
  }
});

test('demangles as the native command does', async () => {
  const input = hardNames(100, 1000, 6000, 50_000);
  assert.equal(await folded(Buffer.from(input)), String(native(['--to', 'folded'], {input})));
});

test('works above 2 GiB, where a pointer is a negative number', async () => {
  const {Library} = await import(path.join(PACKAGE, 'src/library.js')),
    bytes = fs.readFileSync(DEMO);
  const library = new Library({
    module: new WebAssembly.Module(fs.readFileSync(path.join(PACKAGE, 'perfconv.wasm'))),
    caller: {slice: (handle, start, end) => bytes.subarray(start, end), tell() {}, isCancelled: () => false},
    systemWith: (given) => ({filesAt: () => given, facts: {}, variables: {}, monotonicNs: () => 0n}),
  });
  assert.ok(library.c.malloc(2 ** 31) && library.c.malloc(8) < 0);
  const job = {inputs: [], output: 'memory', settings: []};
  library.run({...job, kind: 'read', inputs: [{name: 'demo', handle: 0, size: bytes.length}]});
  assert.equal(text(library.run({...job, kind: 'write', settings: [['to', ['folded']]]})), await folded(DEMO));
  assert.equal(
    Buffer.from(library.run({...job, kind: 'table', table: 'events'}).table.columns[0].values).toString(),
    'cpu-clock',
  );
});

test('takes any kind of source', async () => {
  const bytes = fs.readFileSync(DEMO),
    expected = String(native([DEMO, '--to', 'folded']));
  const sources = [
    pathToFileURL(DEMO),
    bytes,
    Buffer.concat([Buffer.alloc(3), bytes]).subarray(3),
    new Uint8Array(bytes).buffer,
    new Blob([bytes]),
    await fs.openAsBlob(DEMO),
    new Blob([bytes]).stream(),
    fs.createReadStream(DEMO, {highWaterMark: 999}),
    fs.createReadStream(DEMO).pipe(zlib.createGzip()),
    {name: 'x', content: bytes},
    {name: 'folder', files: [['a/b.data', bytes]]},
  ];
  assert.deepEqual(await Promise.all(sources.slice(0, 3).map((source) => folded(source))), Array(3).fill(expected));
  for (const source of sources.slice(3)) assert.equal(await folded(source), expected);
  assert.equal(await folded([Buffer.from('a;b 1\n'), Readable.from(['a;', '', 'b 2\n'])]), 'a;b 3\n');
});

test('writes to a path, to streams, and side files', async () => {
  const file = path.join(newFolder(), 'x.data'),
    {report} = await convert(DEMO, file, {to: 'perf'});
  assert.equal(report.samples.written, expectedEvents('simpleperf/demo.data')[0].samples);
  const chunks = [],
    {data, sideFiles} = await convert(DEMO, null, {to: 'perf'});
  assert.ok(fs.readFileSync(file).equals(data));
  await convert(DEMO, new WritableStream({write: (chunk) => chunks.push(chunk)}), {to: 'hiperf'});
  assert.ok(Buffer.concat(chunks).equals(native([DEMO, '--to', 'hiperf'])));
  assert.ok(sideFiles.has('demo/demo'));
  for (const [name, bytes] of sideFiles) assert.deepEqual(Buffer.from(bytes), fs.readFileSync(`${file}.symfs/${name}`));
  const stream = new PassThrough();
  await convert(Buffer.from('a 1\n'), stream, {to: 'folded'});
  assert.equal(String(stream.read()), 'a 1\n');
});

test("options are the command's, in either spelling", async () => {
  const expected = String(
    native([DEMO, '--to', 'folded', '--time', '0.01,0.2', '--focus', '(?i)SHADE', '--focus', 'next', '--no-inline']),
  );
  assert.equal(
    await folded(DEMO, {time: [0.01, 0.2], focus: [/SHADE/i, 'next'], noInline: true, raw: false, comm: undefined}),
    expected,
  );
  assert.equal(await folded(DEMO, {time: '0.01,0.2', focus: '(?i)SHADE|next', no_inline: true}), expected);
  assert.deepEqual(
    unpacked((await convert(DEMO, null, {label: {build: 7}})).data),
    native([DEMO, '--label', 'build=7']),
  );
  const named = String(native([PERF, '--to', 'folded', '--symdir', SYMFS]));
  assert.equal(
    await folded(PERF, {symdir: [binary('demo'), {name: 'lib', files: [['../x/y.so', binary('libnoise.so')]]}]}),
    named,
  );
  assert.equal(
    await folded(Buffer.from(OBFUSCATED), {proguardMappingFile: new Blob([MAPPING])}),
    'main;shop.Basket.total 3\n',
  );
});

test('a filter that is empty or false is refused, and does not select all or nothing', async () => {
  await assert.rejects(folded(DEMO, {pid: []}), {code: 'usage', message: /--pid is empty/});
  await assert.rejects(folded(DEMO, {comm: false}), {code: 'usage', message: /--comm takes a value/});
  await assert.rejects(folded(DEMO, {nope: []}), {code: 'usage', message: /unknown option nope/});
  assert.equal(await folded(DEMO, {symdir: [], label: {}}), await folded(DEMO));
});

test("an option of a profile's call replaces that of read", async () => {
  const profile = await read(DEMO, {comm: 'physics'});
  assert.equal(text(await profile.write(null, {to: 'folded', comm: 'demo'})), await folded(DEMO, {comm: 'demo'}));
  assert.equal(text(await profile.write(null, {to: 'folded'})), await folded(DEMO, {comm: 'physics'}));
  await profile.close();
});

test('what has no one object for an answer is a mistake of usage', async () => {
  const files = [DEMO, SLOWER].map((file) => [path.basename(file), fs.readFileSync(file)]);
  await assert.rejects(info({name: 'both', files}), {code: 'usage', message: /2 profiles/});
  await assert.rejects(info(DEMO, {where: 'format=perf'}), {code: 'usage', message: /0 profiles/});
  await assert.rejects(diff(DEMO, SLOWER, {to: 'svg'}), {code: 'usage', message: /writeDiff/});
  await assert.rejects(read(DEMO, SLOWER), /array/);
});

test("info and diff give the command's JSON", async () => {
  for (const source of DIALECTS.map(corpus))
    assert.deepEqual(await info(source, {symfs: SYMFS}), nativeJson('info', source, '--symfs', SYMFS));
  const {events, report} = await diff(DEMO, fs.createReadStream(SLOWER), {failAbove: 5});
  assert.deepEqual(events, nativeJson('diff', DEMO, SLOWER).events);
  assert.equal(report.gate.passed, false);
  assert.equal(
    text(await writeDiff([DEMO], [SLOWER], null, {to: 'svg'})),
    String(native(['diff', DEMO, SLOWER, '--to', 'svg'])),
  );
});

test('a profile is read once, and used in many ways', async () => {
  const profile = await read(fs.createReadStream(PERF), {symfs: SYMFS}),
    [expected] = expectedEvents('perf/demo.data');
  const [top, written] = await Promise.all([profile.top({rows: 3}), profile.write(null, {to: 'folded'})]);
  assert.deepEqual(top, nativeJson('top', PERF, '--symfs', SYMFS, '--rows', '3'));
  assert.equal(text(written), String(native([PERF, '--symfs', SYMFS, '--to', 'folded'])));
  await assert.rejects(profile.table('nothing'), {code: 'usage'});
  await assert.rejects(profile.top({signal: AbortSignal.abort()}), {name: 'AbortError'});

  const {length, columns} = await profile.table('samples');
  assert.deepEqual([length, sum([...columns.period].map(Number))], [expected.samples, expected.period]);
  assert.deepEqual(
    [...(await profile.table('top', {rows: 3})).columns.name],
    top.events[0].rows.map(({name}) => name),
  );
  const [hottest] = top.events[0].rows;
  let self = 0n,
    total = 0n;
  for await (const {period, frames} of profile.samples()) {
    if (frames[0].function === hottest.name) self += period;
    if (frames.some((frame) => frame.function === hottest.name)) total += period;
  }
  assert.deepEqual([self, total], [hottest.self, hottest.total].map(BigInt));
  await profile.close();
  await assert.rejects(profile.top(), /closed/);
});

test('a failure is an exception with a code and the report, and damage is none', async () => {
  await assert.rejects(
    convert({name: 'notes', content: Buffer.alloc(99, 1)}),
    (error) =>
      error instanceof PerfconvError &&
      error.code === 'format' &&
      error.report.status === 'failed' &&
      /^notes/.test(error.message),
  );
  await assert.rejects(convert('missing.data'), {code: 'io', message: /missing.data: No such file/});
  await assert.rejects(convert(DEMO, null, {colour: 1}), {code: 'usage', message: /colour/});
  await assert.rejects(convert(DEMO, null, {failAbove: 1}), {code: 'usage', message: /no use for --fail-above/});
  await assert.rejects(convert(DEMO, null, {to: ['top', 'svg']}), {code: 'usage', message: /one value/});
  await assert.rejects(convert(DEMO, null, {maxMemory: '64K'}), {code: 'limit'});
  await assert.rejects(convert(DEMO, null, {noFiles: true}), {code: 'usage'});
  for (const args of [[42], [DEMO, {to: 'top'}], [`${DEMO}\0.txt`]]) await assert.rejects(convert(...args), TypeError);
  const cut = fs.readFileSync(PERF).subarray(0, 15_000),
    {report, notes} = await convert(cut);
  assert.equal(report.status, 'damaged');
  assert.ok(notes.some(({kind, offset}) => kind === 'damage' && offset > 0));
  await assert.rejects(convert(cut, null, {strict: true}), {code: 'strict'});
});

test("what the caller's own code throws fails the call", async () => {
  const error = new Error('mine'),
    raise = () => {
      throw error;
    };
  async function* breaking() {
    yield 'a;b 1\n';
    raise();
  }
  const folder = newFolder();
  await assert.rejects(convert(breaking(), path.join(folder, 'x.folded')), error);
  assert.deepEqual(fs.readdirSync(folder), []);
  await assert.rejects(convert(fs.createReadStream('missing.data')), {code: 'ENOENT'});
  await assert.rejects(convert(PERF, null, {provider: raise}), error);
  await assert.rejects(convert(Readable.from(endless()), null, {onProgress: raise}), error);
  await assert.rejects(convert(DEMO, new Writable({write: (chunk, encoding, done) => done(error)})), error);
});

test('tells of progress, and a cancelled call leaves the earlier output', async () => {
  const folder = newFolder(),
    file = path.join(folder, 'x.folded'),
    controller = new AbortController();
  fs.writeFileSync(file, 'earlier');
  const onProgress = ({bytesRead}) => bytesRead > 1e6 && controller.abort();
  await assert.rejects(convert(Readable.from(endless()), file, {onProgress, signal: controller.signal}), {
    name: 'AbortError',
  });
  assert.deepEqual([fs.readdirSync(folder), fs.readFileSync(file, 'utf8')], [['x.folded'], 'earlier']);

  const waiting = new AbortController(),
    silent = new Readable({read: () => waiting.abort()});
  await assert.rejects(convert(silent, null, {signal: waiting.signal}), {name: 'AbortError'});
  const totals = new Set();
  await convert(Buffer.from('a;b 1\n'.repeat(500_000)), null, {onProgress: ({bytesTotal}) => totals.add(bytesTotal)});
  assert.ok(totals.has(3e6), String([...totals]));
});

test("the manual's upload handler", async () => {
  const code = /## An upload handler[^]*?```js\n([^]*?)```/.exec(
    fs.readFileSync(path.join(PACKAGE, 'javascript.md'), 'utf8'),
  )[1];
  const {uploadHandler} = await importInProject('handler.js', code),
    store = newFolder();
  for (const [name, id] of Object.entries(BUILD_IDS)) fs.writeFileSync(path.join(store, id), binary(name));
  const address = await serve(uploadHandler(store, 100_000)),
    post = (body) => fetch(address, {method: 'POST', body});

  const named = await post(fs.readFileSync(PERF));
  assert.equal(named.headers.get('x-status'), 'ok');
  assert.equal(await folded(named.body), String(native([PERF, '--to', 'folded', '--symdir', SYMFS])));
  const refusal = await post(Buffer.alloc(90_000, 1));
  assert.deepEqual([refusal.status, (await refusal.json()).status], [422, 'failed']);
  assert.equal((await post(Buffer.alloc(100_001))).status, 413);
  const deep = await post(zlib.gzipSync(`${'f;'.repeat(5000)}g 1\n`));
  assert.equal(deep.status, 413, await deep.text());
});

test('a program ends by itself, also with a profile left open', () => {
  const code = `import {read} from 'perfconv'; console.log((await read(${JSON.stringify(DEMO)})).report.format);`;
  assert.equal(
    execFileSync(process.execPath, ['--input-type=module', '-e', code], {cwd: inProject(), encoding: 'utf8'}),
    'simpleperf\n',
  );
});

test('the types take right uses, and refuse wrong ones', () => {
  fs.copyFileSync(new URL('types.ts', import.meta.url), inProject('types.ts'));
  const {status, stdout} = spawnSync(
    installed('node_modules/.bin/tsc'),
    ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022', 'types.ts'],
    {cwd: inProject(), encoding: 'utf8'},
  );
  assert.equal(status, 0, stdout);
});
