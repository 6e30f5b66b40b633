// The one thing that the page is doing: its progress, the button that cancels it, and the message if it fails.

import {perfconv} from './library.js';
import {byId, formatSize} from './page.js';

const TOO_LARGE = [
  'This is too large for the browser',
  'The perfconv command has more room, and options that raise its limits.',
];
/** A heading and advice, by the code of the error. @type {Record<string, string[] | undefined>} */
const EXPLANATIONS = {
  format: ['This is no profile that perfconv can read'],
  corrupt: ['This file is damaged, and nothing could be saved'],
  unsupported: ['That cannot be done with this file'],
  io: ['A file could not be read', 'If it has changed since you chose it, choose it again.'],
  limit: TOO_LARGE,
  memory: TOO_LARGE,
};

const busy = byId('busy'),
  message = byId('message');
const [title, cancel, bar, amount] =
  /** @type {[HTMLElement, HTMLButtonElement, HTMLProgressElement, HTMLElement]} */ ([...busy.children]);
const [heading, details, dismiss] = message.querySelectorAll('strong, span, button');

/** @type {AbortController | undefined} */
let running;
cancel.onclick = () => running?.abort();
dismiss.addEventListener('click', () => (message.hidden = true));

/** @param {string} headingText @param {string} text */
export function showNote(headingText, text, className = 'app') {
  Object.assign(message, {hidden: false, className});
  heading.textContent = headingText;
  details.textContent = text;
}

/** @param {unknown} error */
function showError(error) {
  // Each engine has its own way to say that a string or an array cannot be that long.
  const code =
    error instanceof perfconv.PerfconvError
      ? error.code
      : error instanceof RangeError || /memory|overflow/.test(String(error))
        ? 'memory'
        : '';
  const [headingText, advice = ''] = EXPLANATIONS[code] ?? ['That did not work'];
  const text = error instanceof Error ? error.message : String(error);
  showNote(headingText, `${text.replace(/\.?$/, '.')} ${advice}`, 'app error');
}

export class Progress {
  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.signal = signal;
  }

  /** Shows a step, and returns the options with which the library tells of it and can be cancelled. @param {string} text */
  step(text) {
    this.signal.throwIfAborted();
    title.textContent = `${text}…`;
    amount.textContent = '';
    bar.removeAttribute('value');
    busy.hidden = false;
    return {
      signal: this.signal,
      /** @param {{bytesRead: number, bytesTotal: number}} progress */
      onProgress({bytesRead, bytesTotal}) {
        if (bytesRead < bytesTotal) bar.value = bytesRead / bytesTotal;
        else bar.removeAttribute('value');
        amount.textContent = formatSize(bytesRead) + (bytesTotal ? ` of ${formatSize(bytesTotal)}` : '');
      },
    };
  }

  /** The last moment at which to cancel. */
  async beforeDrawing() {
    this.step('Drawing');
    await new Promise((resolve) => setTimeout(resolve));
    this.signal.throwIfAborted();
  }
}

/**
 * Runs the work, and cancels any before it, unless it is in the background.
 * @param {(progress: Progress) => Promise<void>} work
 */
export async function attempt(work, {inBackground = false} = {}) {
  const controller = new AbortController();
  if (!inBackground) {
    running?.abort();
    running = controller;
    message.hidden = true;
  }
  try {
    await work(new Progress(controller.signal));
  } catch (error) {
    if (!controller.signal.aborted) showError(error);
  }
  if (running === controller) busy.hidden = true;
}
