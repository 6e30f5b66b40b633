// Starts the viewer in the page that `--to flamegraph` writes.
//
// The data stays in the document, and the viewer replaces whatever its element holds. So a copy that the browser
// saved, with the elements of an earlier visit in it, opens like the original.

import {element} from './dom.js';
import {Viewer} from './viewer.js';

const pageHost = document.querySelector('main') ?? document.body;
try {
  /** @type {import('./types.d.ts').Data} */
  const data = JSON.parse(document.getElementById('perfconv-data')?.textContent ?? '');
  document.title = `${data.title} – flame graph`;
  new Viewer(pageHost).show(data);
} catch (error) {
  pageHost.replaceChildren(element('p', {}, `This page is damaged, or too large for the browser: ${error}`));
}
