// The web app. What the user has given is a Workspace; each change makes a new one, which the library turns into the
// viewer's data. Only if that succeeds does it replace the old one, so a failure or a cancel leaves the page as it was.

import {Viewer, dataOfPage} from '../viewer/viewer.js';
import {attempt, showNote} from './activity.js';
import {offerDownloads} from './download.js';
import {acceptFiles} from './dropping.js';
import {FilesPanel} from './files_panel.js';
import {embedded, perfconv} from './library.js';
import {byId} from './page.js';
import {sortFiles} from './sorting.js';
import {Workspace} from './workspace.js';
/** @import {Item, Purpose} from './dropping.js' */

const viewer = new Viewer(byId('viewer'));
const panel = new FilesPanel((changed) => attempt((progress) => show(changed, progress)));
let workspace = new Workspace();
let unnamedAddresses = 0;

/** @param {Workspace} next @param {import('./activity.js').Progress} progress */
async function show(next, progress) {
  const isAnother = !next.hasProfilesOf(workspace);
  const {output, report} = await next.write({to: 'flamegraph', ...progress.step(`Reading ${next.title}`)});
  const data = dataOfPage(await output.text()),
    unnamed = report.modules_without_names ?? [];
  // Binaries that match nothing are usual here, since any folder or archive is searched for them.
  data.findings = data.findings.filter(({text}) => !/^--symdir .* has no file that matches/s.test(text));
  await progress.beforeDrawing();
  byId('welcome').hidden = true;
  byId('viewer').hidden = byId('actions').hidden = false;
  panel.show(next, unnamed, isAnother);
  // The first profile takes the view that the address has, so that a link can be sent along with a recording.
  viewer.show(data, {reset: isAnother && !workspace.isEmpty});
  document.title = `${next.title} – perfconv`;
  workspace = next;
  unnamedAddresses = unnamed.reduce((sum, {addresses}) => sum + addresses, 0);
}

/** @param {Purpose} purpose @param {() => Promise<Item[]>} collect */
function receive(purpose, collect) {
  attempt(async (progress) => {
    const options = progress.step('Looking at the files'),
      items = await collect();
    const {profiles, symbols} = await sortFiles(items, purpose === 'symbols', options);
    const next = workspace.with({profiles, symbols}, purpose),
      before = unnamedAddresses;
    if (workspace.isEmpty) workspace = new Workspace(); // No panel shows its symbols, so a bad file there could not be removed.
    if (next.isEmpty) {
      options.signal.throwIfAborted();
      workspace = next;
      return showNote(
        'Now drop a recording',
        `There is no profile in ${items.map(({name}) => name).join(', ')}. Any symbols there will be used.`,
      );
    }
    await show(next, progress);
    if (!profiles.length && symbols.some(({option}) => option === 'symdir') && unnamedAddresses >= before) {
      showNote(
        'No more addresses got a name',
        'A library has to be the very build that ran, with its symbols. Files lists the build ids that are missing.',
      );
    }
  });
}

acceptFiles(receive, () => !workspace.isEmpty);
offerDownloads(() => workspace);
byId('demo').onclick = () => receive('open', async () => [new File([await embedded('demo')], 'demo.data')]);
byId('viewer').addEventListener('themechange', () => (document.documentElement.dataset.theme = viewer.theme));
byId('needs-server').remove();
byId('welcome-actions').hidden = false;

attempt(
  async () => {
    const names = (await perfconv.formats()).filter(({readable}) => readable).map(({name}) => name);
    byId('readable').textContent = `Reads ${names.join(', ')}; also compressed, or in a zip or tar.`;
  },
  {inBackground: true},
);
