// Starts the viewer in the page that `--to flamegraph` writes.
//
// The data stays in the document, and the viewer replaces whatever its element holds. So a copy that the browser
// saved, with the elements of an earlier visit in it, opens like the original.

import {Viewer} from './viewer.js';

/** @type {import('./types.d.ts').Data} */
const pageData = JSON.parse(document.getElementById('perfconv-data')?.textContent ?? '');
document.title = `${pageData.title} – flame graph`;
new Viewer(document.querySelector('main') ?? document.body).show(pageData);
