// Perfetto's trace processor, as WebAssembly. Its bundle expects to be a web worker, and here gets a thread.
import {once} from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import {pathToFileURL} from 'node:url';
import vm from 'node:vm';
import {Worker, isMainThread, parentPort, workerData} from 'node:worker_threads';

async function serve({folder, port}) {
  const binary = new Uint8Array(fs.readFileSync(path.join(folder, 'trace_processor.wasm'))).buffer;
  globalThis.self = globalThis;
  globalThis.location = new URL('file:///');
  globalThis.WorkerGlobalScope = function () {};
  globalThis.XMLHttpRequest = function () {
    return {open() {}, send() {}, response: binary};
  };
  // Only the 32-bit build is there, so the bundle's probe for 64-bit memory, its first module, must fail.
  let modules = 0;
  WebAssembly.Module = new Proxy(WebAssembly.Module, {
    construct(Module, [bytes]) {
      if (modules++ === 0) throw new WebAssembly.CompileError('no 64-bit memory');
      return new Module(bytes);
    },
  });
  vm.runInThisContext(fs.readFileSync(path.join(folder, 'engine_bundle.node.js'), 'utf8'));
  await new Promise(setImmediate);
  self.onmessage({data: port});
  parentPort.postMessage('ready');
}

function rowsOf(result) {
  const rows = [], plain = (value) => (typeof value === 'bigint' ? Number(value) : value);
  for (const row = result.iter({}); row.valid(); row.next()) {
    rows.push(result.columns().map((name) => plain(row.get(name))));
  }
  return rows;
}

/** Loads a trace, and returns the rows of each query. */
export async function query(folder, trace, queries) {
  const {EngineBase} = await import(pathToFileURL(path.join(folder, 'engine.mjs')));
  console.warn = () => {}; // The engine is older than the processor, and remarks on each field that it does not know.
  const {port1: port, port2: ours} = new MessageChannel();
  const worker = new Worker(new URL(import.meta.url),
    {workerData: {folder, port}, transferList: [port], stdout: true, stderr: true});
  try {
    await once(worker, 'message');
    const engine = Object.assign(new EngineBase(), {rpcSendRequestBytes: (bytes) => ours.postMessage(bytes)});
    ours.on('message', (bytes) => engine.onRpcResponseBytes(bytes));
    const bytes = new Uint8Array(fs.readFileSync(trace)), step = 1 << 24; // A message may not be much larger.
    for (let at = 0; at < bytes.length; at += step) await engine.parse(bytes.subarray(at, at + step));
    await engine.notifyEof();
    const answers = [];
    for (const sql of queries) answers.push(rowsOf(await engine.query(sql)));
    return answers;
  } finally {
    ours.close();
    await worker.terminate();
  }
}

if (!isMainThread) await serve(workerData);
