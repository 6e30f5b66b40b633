// The dialog that converts the open profiles to any format, and hands the result to the browser.

import {element, fill} from '../viewer/dom.js';
import {attempt, showNote} from './activity.js';
import {perfconv} from './library.js';
import {byId} from './page.js';
import {tarOf} from './tar.js';
/** @import {Format} from '../js/src/index.d.ts' */
/** @import {Workspace} from './workspace.js' */

const FORMATS_OF_A_COMPARISON = ['flamegraph', 'pprof', 'svg', 'top'];
/** The kinds of note that tell of something that the output lacks. */
const LOSSES = ['dropped', 'degraded', 'omitted'];

let lastAddress = '';

/** @param {Blob} content @param {string} name */
function save(content, name) {
  URL.revokeObjectURL(lastAddress);
  lastAddress = URL.createObjectURL(new Blob([content], {type: 'application/octet-stream'}));
  element('a', {href: lastAddress, download: name}).click();
}

/** @param {Workspace} workspace @param {Format} format @param {boolean} redact */
function download(workspace, {name: to, extension}, redact) {
  const {isComparison, profiles} = workspace;
  const stem = isComparison
    ? 'diff'
    : profiles.length > 1
      ? 'merged'
      : profiles[0].name.replace(/(\.\w+)?(\.(gz|zst|bz2))?$/, '') || 'profile';
  const name = extension === '.data' ? `${stem}.${to}.data` : stem + extension; // Three formats have that extension.
  attempt(async (progress) => {
    const {output, sideFiles, notes} = await workspace.write({to, redact, ...progress.step(`Writing ${name}`)});
    const remarks = notes
      .filter(({kind}) => LOSSES.includes(kind))
      .map(({kind, count, text}) => `${kind}: ${count || ''} ${text}.`);
    if (sideFiles.size) {
      const others = [...sideFiles].map(([path, bytes]) => ({
        path: `${name}.symfs/${path}`,
        content: new Blob([bytes]),
      }));
      save(tarOf([{path: name, content: output}, ...others]), `${name}.tar`);
      remarks.unshift(
        `The format has no room for names, so they are in a folder beside it. Unpack both, and give perf --symfs ${name}.symfs.`,
      );
    } else {
      save(output, name);
    }
    if (remarks.length) showNote(`Saved ${name}${sideFiles.size ? '.tar' : ''}`, remarks.join(' '));
  });
}

/** @param {() => Workspace} current */
export function offerDownloads(current) {
  const dialog = /** @type {HTMLDialogElement} */ (byId('download')),
    form = /** @type {HTMLFormElement} */ (dialog.firstElementChild);
  let chosen = 'pprof';

  byId('close-download').onclick = () => dialog.close();
  byId('open-download').onclick = () =>
    attempt(
      async () => {
        const workspace = current();
        const formats = (await perfconv.formats()).filter(
          ({name, writable}) => writable && (!workspace.isComparison || FORMATS_OF_A_COMPARISON.includes(name)),
        );
        if (!formats.some(({name}) => name === chosen)) chosen = 'pprof';
        fill(
          byId('formats'),
          formats.map(({name, summary}) =>
            element(
              'label',
              {},
              element('input', {
                type: 'radio',
                name: 'format',
                value: name,
                checked: name === chosen,
                autofocus: name === chosen,
              }),
              element('strong', {}, name),
              element('small', {}, summary.replaceAll('`', '')),
            ),
          ),
        );
        form.onsubmit = (event) => {
          const fields = new FormData(form),
            format = formats.find(({name}) => name === fields.get('format')) ?? formats[0];
          event.preventDefault();
          dialog.close();
          chosen = format.name;
          download(workspace, format, fields.has('redact'));
        };
        dialog.showModal();
      },
      {inBackground: true},
    );
}
