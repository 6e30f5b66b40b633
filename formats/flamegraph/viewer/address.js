// What the user has chosen, and how it is kept in the fragment of the page's address.
//
// The viewer has no other state that matters. So Back, a reload and a link that is sent to someone all show the same.

const NOTHING_CHOSEN = {
  view: '', // The flame graph, "sandwich", "functions", "modules" or "inputs".
  event: '',
  thread: '', // "PID/TID", or "PID/" for a process.
  state: '', // "running" or "waiting".
  time: '', // "START,END" in seconds, as --time takes them.
  inverted: '',
  zoom: '', // The path of a box.
  magnify: '', // "FROM,TO", as fractions of the graph's width.
  search: '',
  regex: '',
  category: '',
  function: '', // The one in the middle of the sandwich.
  module: '', // The table of functions has only its own.
  scope: '', // "zoom": the tables have only the samples of that box.
  sort: '',
  widths: '', // "base" or "new".
  normalize: '',
};

/** @typedef {typeof NOTHING_CHOSEN} State Each is empty for its default. */

export class Address {
  /**
   * @param {boolean} inLocation Else the state is only kept in memory.
   * @param {() => void} onChange For Back, Forward and a fragment that is typed in.
   * @param {AbortSignal} signal
   */
  constructor(inLocation, onChange, signal) {
    this.inLocation = inLocation;
    this.state = NOTHING_CHOSEN;
    this.gesture = '';
    this.timer = 0;
    if (!inLocation) return;
    this.#read();
    signal.addEventListener('abort', () => clearTimeout(this.timer));
    addEventListener(
      'hashchange',
      () => {
        this.#read();
        onChange();
      },
      {signal},
    );
  }

  #read() {
    const given = new URLSearchParams(location.hash.slice(1));
    clearTimeout(this.timer);
    [this.timer, this.gesture] = [0, ''];
    this.state = /** @type {State} */ (
      Object.fromEntries(Object.keys(NOTHING_CHOSEN).map((key) => [key, given.get(key) ?? '']))
    );
  }

  /** @param {'pushState' | 'replaceState'} method */
  #write(method) {
    const fragment = new URLSearchParams(location.hash.slice(1)); // A host page may have keys of its own.
    for (const [key, value] of Object.entries(this.state)) {
      if (value) fragment.set(key, value);
      else fragment.delete(key);
    }
    const url = new URL(location.href);
    url.hash = String(fragment).replace(/%2C|%2F|%3A/g, decodeURIComponent);
    clearTimeout(this.timer);
    this.timer = 0;
    try {
      history[method](history.state, '', url);
    } catch (error) {
      // Safari refuses when it is asked too often, and so does a sandboxed frame. The next change tries again.
      if (!(error instanceof DOMException)) throw error;
    }
  }

  /**
   * @param {Partial<State>} changes
   * @param {string} gesture Changes of one gesture in a row, such as typing, are one step of the history.
   */
  change(changes, gesture = '') {
    const state = {...this.state, ...changes};
    const continues = gesture !== '' && gesture === this.gesture;
    if (JSON.stringify(state) === JSON.stringify(this.state)) return;
    if (this.timer && !continues) this.#write('replaceState');
    [this.state, this.gesture] = [state, gesture];
    if (!this.inLocation) return;
    if (!continues) this.#write('pushState');
    // Browsers refuse to change the history as often as a wheel or a held key would.
    else if (gesture === 'search') this.#write('replaceState');
    else this.timer ||= setTimeout(() => this.#write('replaceState'), 150);
  }

  clear() {
    [this.state, this.gesture] = [NOTHING_CHOSEN, ''];
    if (this.inLocation) this.#write('replaceState');
  }
}
