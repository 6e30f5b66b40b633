// Makes the web app's folder of static files. Usage: node build.js PACKAGE_FOLDER FOLDER

import fs from 'node:fs';
import path from 'node:path';
import {fileURLToPath} from 'node:url';

const [packageFolder, folder] = process.argv.slice(2);
const here = (/** @type {string} */ name) => fileURLToPath(new URL(name, import.meta.url));

const COPIED = {
  'index.html': here('index.html'),
  'app.css': here('app.css'),
  app: here('app'),
  viewer: here('../formats/flamegraph/viewer'),
  'js/src': path.join(packageFolder, 'src'),
  LICENSE: here('../LICENSE'),
  licenses: path.join(packageFolder, 'licenses'),
};
/** As scripts, since the page may fetch nothing (app/library.js). */
const EMBEDDED = {wasm: path.join(packageFolder, 'perfconv.wasm'), demo: here('../corpus/simpleperf/demo.data')};

fs.rmSync(folder, {recursive: true, force: true});
for (const [name, source] of Object.entries(COPIED)) {
  fs.cpSync(source, path.join(folder, name), {
    recursive: true,
    filter: (file) => !/\.d\.ts$|[/\\]src[/\\]node$/.test(file),
  });
}
fs.mkdirSync(path.join(folder, 'embedded'));
for (const [name, source] of Object.entries(EMBEDDED)) {
  fs.writeFileSync(
    path.join(folder, 'embedded', `${name}.js`),
    `export default '${fs.readFileSync(source, 'base64')}';\n`,
  );
}
