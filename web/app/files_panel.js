// The panel beside the viewer: the profiles, the files of symbols, and the modules that still lack names.

import {button, element, fill} from '../viewer/dom.js';
import {byId, formatSize} from './page.js';
/** @import {UnnamedModule} from '../js/src/index.d.ts' */
/** @import {Item} from './dropping.js' */
/** @import {Workspace} from './workspace.js' */

const SYMBOL_KINDS = {
  symdir: 'Binaries',
  proguardMappingFile: 'ProGuard mapping',
  kallsyms: 'Kernel symbols',
  nameCache: 'ArkTS name cache',
  sourceMap: 'ArkTS source map',
};

/** Below this width the panel covers the viewer, so it does not open by itself. */
const HAS_ROOM = matchMedia('(min-width: 1100px)');

/** @param {Item} item */
const sizeOf = (item) =>
  'files' in item ? `${item.files.length} file${item.files.length === 1 ? '' : 's'}` : formatSize(item.size);

/** @param {Item} item @param {string} details @param {(() => void) | false} remove */
const itemRow = ({name}, details, remove, side = '') =>
  element(
    'li',
    {},
    side && element('b', {}, side),
    element('div', {}, element('span', {}, name), element('small', {}, details)),
    remove && Object.assign(button('×', `Remove ${name}`, remove), {ariaLabel: `Remove ${name}`}),
  );

/** @param {UnnamedModule} module @param {(path: string) => void} choose */
function unnamedRow({path, build_id: buildId, reason, addresses}, choose) {
  const count = `${addresses.toLocaleString('en')} address${addresses === 1 ? '' : 'es'}`;
  const identity = buildId
    ? element('code', {title: 'Build id'}, buildId)
    : element('small', {}, 'No build id was recorded');
  // Nothing then tells whether a file of the same name is the one that ran, so the user has to say.
  const chooser =
    !buildId &&
    path.startsWith('/') &&
    button('Choose its file…', 'It has to be the very build that ran', () => choose(path), 'choose');
  return element(
    'li',
    {},
    element('div', {}, element('span', {}, path), element('small', {}, `${count} · ${reason}`), identity, chooser),
  );
}

export class FilesPanel {
  /** @param {(changed: Workspace) => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    byId('toggle-files').onclick = () => this.#setOpen(Boolean(byId('files').hidden));
  }

  /** @param {Workspace} workspace @param {string} path */
  #chooseFile(workspace, path) {
    const input = /** @type {HTMLInputElement} */ (byId('pick-module'));
    input.value = '';
    input.onchange = () => {
      const [item] = input.files ?? [];
      if (item) this.onChange(workspace.with({profiles: [], symbols: [{option: 'symdir', item, path}]}, 'symbols'));
    };
    input.click();
  }

  /** @param {boolean} isOpen */
  #setOpen(isOpen) {
    byId('files').hidden = !isOpen;
    byId('toggle-files').ariaExpanded = String(isOpen);
  }

  /** @param {Workspace} workspace @param {UnnamedModule[]} unnamed @param {boolean} hasNewProfiles */
  show(workspace, unnamed, hasNewProfiles) {
    const {base, profiles, symbols, isComparison} = workspace;
    const remover = (/** @type {Parameters<Workspace['without']>[0]} */ gone) => () =>
      this.onChange(workspace.without(gone));
    const profileRow = (/** @type {Item} */ item, /** @type {string} */ side) =>
      itemRow(item, sizeOf(item), base.length + profiles.length > 1 && remover(item), isComparison ? side : '');
    fill(byId('profiles'), [
      ...base.map((item) => profileRow(item, 'Base')),
      ...profiles.map((item) => profileRow(item, 'New')),
    ]);
    fill(
      byId('symbols'),
      symbols.map((one) =>
        itemRow(one.item, `${one.path ?? SYMBOL_KINDS[one.option]} · ${sizeOf(one.item)}`, remover(one)),
      ),
    );
    fill(
      byId('unnamed'),
      unnamed.map((module) => unnamedRow(module, (path) => this.#chooseFile(workspace, path))),
    );

    const canCompare = !isComparison && profiles.length === 2;
    byId('compare-two').hidden = !canCompare;
    byId('swap').hidden = !isComparison;
    byId('compare-two').onclick = byId('swap').onclick = () => this.onChange(workspace.turned());
    byId('unnamed-section').hidden = !unnamed.length;
    byId('unnamed-count').textContent = unnamed.length ? String(unnamed.length) : '';
    if (hasNewProfiles && HAS_ROOM.matches && (unnamed.length || canCompare)) this.#setOpen(true);
  }
}
