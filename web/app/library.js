// The npm package, set up for a page that may make no connection.
//
// So the module and the demo come as scripts, which build.js writes. And a worker from an address would obey only the
// policy in its own response's headers, which a static server does not send, whereas one from a Blob inherits the page's.

import * as perfconv from '../js/src/browser/index.js';

/** @param {'wasm' | 'demo'} name */
export async function embedded(name) {
  const text = atob((await import(`../embedded/${name}.js`)).default),
    bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

const workerAddress = new URL('../js/src/browser/worker.js', import.meta.url);
const starter = URL.createObjectURL(new Blob([`import ${JSON.stringify(workerAddress)};`], {type: 'text/javascript'}));
perfconv.configure({wasm: embedded('wasm'), startWorker: () => new Worker(starter, {type: 'module'})});

export {perfconv};
