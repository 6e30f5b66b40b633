// The viewer's interface, for the page that `--to flamegraph` writes and for any other that mounts it.
//
//     <link rel="stylesheet" href="viewer/viewer.css">
//
//     const viewer = new Viewer(element);   // It fills the element, which needs a height.
//     viewer.show(dataOfPage(html));        // `html` is what the library wrote as `flamegraph`.
//
// It loads nothing, evaluates no text, and makes no inline style or script, so it runs under
// `default-src 'none'; script-src 'self'; style-src 'self'`.
//
// The library joins these modules into one script (../writer.c). So an import is a whole statement at the start of a
// line and renames nothing, and no two modules have a top-level name in common.

import {Address} from './address.js';
import {element, fill} from './dom.js';
import {Profile} from './profile.js';
import {Workbench} from './workbench.js';
/** @import {Data} from './types.d.ts' */

/** The data in a page that the library wrote, where it is the line after its tag. @param {string} html @returns {Data} */
export function dataOfPage(html) {
  const tag = /id="perfconv-data">\n/.exec(html);
  if (!tag) throw new Error("This is no page of perfconv's viewer.");
  const start = tag.index + tag[0].length;
  return JSON.parse(html.slice(start, html.indexOf('\n', start)));
}

export class Viewer {
  #root = element('div', 'perfconv-viewer');
  #whileMounted = new AbortController();
  #whileShown = new AbortController();
  #prefersDark = matchMedia('(prefers-color-scheme: dark)');
  #address;
  /** @type {Workbench | undefined} */
  #workbench;

  /**
   * @param {Element} host Its children are replaced.
   * @param {{address?: boolean}} options With `address: false`, the page's address and history are left alone.
   */
  constructor(host, {address = true} = {}) {
    const {signal} = this.#whileMounted;
    const render = () => this.#workbench?.render();
    this.#address = new Address(address, render, signal);
    this.#prefersDark.addEventListener('change', render, {signal});
    document.addEventListener(
      'keydown',
      (event) => {
        const isOurs =
          event.target === document.body || (event.target instanceof Node && this.#root.contains(event.target));
        if (isOurs && !event.defaultPrevented && this.#root.offsetHeight && this.#workbench?.press(event)) {
          event.preventDefault();
        }
      },
      {signal},
    );
    host.replaceChildren(this.#root);
  }

  /**
   * Shows the data in place of any before it.
   * @param {Data} data
   * @param {{reset?: boolean}} options Without `reset` the user's choices stay, as far as they fit the data.
   */
  show(data, {reset = false} = {}) {
    const profile = new Profile(data);
    this.#whileShown.abort();
    this.#whileShown = new AbortController();
    if (reset) this.#address.clear();
    const theme = {
      isDark: () => this.theme === 'dark',
      toggle: () => (this.theme = this.theme === 'dark' ? 'light' : 'dark'),
    };
    this.#workbench = new Workbench(profile, this.#address, theme, this.#whileShown.signal);
    fill(this.#root, this.#workbench.elements);
    this.#workbench.render();
  }

  /** It follows the system until it is set. The host element hears of a change by the event `themechange`. */
  get theme() {
    return this.#root.dataset.theme ?? (this.#prefersDark.matches ? 'dark' : 'light');
  }

  set theme(name) {
    this.#root.dataset.theme = name;
    this.#workbench?.render();
    this.#root.dispatchEvent(new CustomEvent('themechange', {bubbles: true, detail: name}));
  }

  /** Leaves the host element empty, and stops listening to the page. */
  destroy() {
    this.#whileShown.abort();
    this.#whileMounted.abort();
    this.#workbench = undefined;
    this.#root.remove();
  }
}
