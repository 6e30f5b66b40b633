// Gets files and folders from a drop or from one of the pickers. None is read here.

import {byId} from './page.js';

/**
 * @typedef {{name: string, files: [path: string, content: File][]}} Folder
 * @typedef {File | Folder} Item
 * @typedef {'open' | 'add' | 'compare' | 'symbols'} Purpose
 */

/** By the id of the input element. @type {Record<string, Purpose>} */
const PICKERS = {
  'pick-profiles': 'open',
  'pick-more': 'add',
  'pick-new': 'compare',
  'pick-symbols': 'symbols',
  'pick-folder': 'symbols',
};

/** @param {FileSystemEntry} entry @param {string} path @returns {Promise<Folder['files']>} */
async function filesUnder(entry, path) {
  if (entry.isFile) {
    // A link that leads nowhere cannot be opened, and is of no use either.
    return new Promise((resolve) =>
      /** @type {FileSystemFileEntry} */ (entry).file(
        (file) => resolve([[path, file]]),
        () => resolve([]),
      ),
    );
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader(),
    found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return found.flat();
    found.push(
      ...(await Promise.all(some.map((child) => filesUnder(child, path ? `${path}/${child.name}` : child.name)))),
    );
  }
}

/** A drop's items have to be taken before the event ends. @param {DataTransfer} transfer @returns {Promise<Item>[]} */
const droppedItems = ({items}) =>
  [...items]
    .filter(({kind}) => kind === 'file')
    .map(async (item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory
        ? {name: entry.name, files: await filesUnder(entry, '')}
        : /** @type {File} */ (item.getAsFile());
    });

/** @param {HTMLInputElement} input @returns {Item[]} */
function pickedItems(input) {
  const files = [...(input.files ?? [])];
  if (!input.webkitdirectory || !files.length) return files;
  const [name] = files[0].webkitRelativePath.split('/');
  return [{name, files: files.map((file) => [file.webkitRelativePath.slice(name.length + 1) || file.name, file])}];
}

/** @param {(purpose: Purpose, collect: () => Promise<Item[]>) => void} receive @param {() => boolean} canCompare */
export function acceptFiles(receive, canCompare) {
  for (const [id, purpose] of Object.entries(PICKERS)) {
    const input = /** @type {HTMLInputElement} */ (byId(id));
    for (const button of document.querySelectorAll(`[data-picks=${id}]`))
      button.addEventListener('click', () => input.click());
    input.onchange = () => {
      const items = pickedItems(input);
      input.value = ''; // So that the same file can be chosen again.
      if (items.length) receive(purpose, async () => items);
    };
  }

  const overlay = byId('drop'),
    newSide = byId('drop-new');
  /** @param {DragEvent} event */
  function offer(event) {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    overlay.hidden = false;
    newSide.hidden = !canCompare();
    for (const zone of overlay.children) zone.classList.toggle('is-under', zone === event.target);
  }
  addEventListener('dragenter', offer);
  addEventListener('dragover', offer);
  overlay.ondragleave = ({relatedTarget}) =>
    (overlay.hidden = !overlay.contains(/** @type {Node | null} */ (relatedTarget)));
  overlay.onpointerdown = () => (overlay.hidden = true);
  addEventListener('drop', (event) => {
    const items = event.dataTransfer ? droppedItems(event.dataTransfer) : [];
    overlay.hidden = true;
    if (!items.length) return;
    event.preventDefault();
    receive(event.target === newSide ? 'compare' : 'open', () => Promise.all(items));
  });
}
