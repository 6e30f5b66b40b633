// One profile on the screen: its heading, the shared controls, and whichever view is open.

import {button, definitions, element, fill} from './dom.js';
import {plural} from './figures.js';
import {GraphView} from './graph_view.js';
import {InputsView, describeInputs, seriousFindings} from './inputs_view.js';
import {Palette} from './palette.js';
import {SandwichView} from './sandwich_view.js';
import {Memo, Scene} from './scene.js';
import {TableView} from './table_view.js';
import {Timeline} from './timeline.js';
import {Toolbar, openTab, tabOf} from './toolbar.js';
/** @import {Address} from './address.js' */
/** @import {Profile} from './profile.js' */

const TAB_KEYS = new Map([
  ['g', 'graph'],
  ['i', 'inverted'],
  ['s', 'sandwich'],
  ['h', 'functions'],
  ['m', 'modules'],
]);
const HELP = [
  ['Click, or arrow keys', 'zoom to a box'],
  ['Ctrl+wheel, pinch, + −', 'magnify; dragging then pans'],
  ['Right-click, or Enter', 'callers, callees and hot lines'],
  ['Drag on a strip', 'select a range of time'],
  ['/', 'search; Enter then goes to the heaviest match'],
  ['Esc', 'clear the search, then the zoom, then the range'],
  ['g  i  s  h  m', 'flame graph, inverted, sandwich, functions, modules'],
  ['t', 'light or dark'],
];

/** What a reader has to know about the event that is shown. @param {Scene} scene */
function eventNotice({measure: {event, onlyIn, comparison}, profile, kinds}) {
  if (onlyIn) {
    const lacking = onlyIn === 'new' ? 'base' : 'new';
    return `The ${lacking} input has no samples of ${event.name}, so this is the ${onlyIn} input alone.`;
  }
  if (comparison?.unlike) {
    const {name} = profile.events[comparison.base];
    return `The base input has no samples of ${event.name}, so shares of its ${name} are compared.`;
  }
  return kinds.waiting && !kinds.running ? `All of ${event.name} is time that threads spent waiting, off the CPU.` : '';
}

export class Workbench {
  #memo = new Memo();
  notice = element('p', {className: 'notice', role: 'status'});
  stage = element('div', 'stage');
  nothing = {element: element('p', 'view empty', 'There are no samples to show.'), render() {}};

  /**
   * @param {Profile} profile
   * @param {Address} address
   * @param {{isDark: () => boolean, toggle: () => void}} theme
   * @param {AbortSignal} signal Ends all that it listens to.
   */
  constructor(profile, address, theme, signal) {
    const scene = new Scene(profile, address, new Palette(profile.functions, theme.isDark()), () => this.render());
    this.scene = scene;
    this.theme = theme;
    this.signal = signal;
    this.toolbar = new Toolbar(scene);
    this.timeline = profile.ticks && new Timeline(scene, profile.ticks, signal);
    this.help = element(
      'div',
      {className: 'help', popover: 'auto'},
      element('h2', {}, 'Keys and gestures'),
      definitions(HELP),
    );
    const icon = (/** @type {string} */ text, /** @type {string} */ title, /** @type {object} */ properties) =>
      element('button', {type: 'button', className: 'icon', title, ariaLabel: title, ...properties}, text);
    const subtitle = describeInputs(profile);
    this.elements = [
      element(
        'header',
        {},
        element(
          'div',
          'heading',
          element('h1', {}, profile.about.title),
          element('p', {className: 'subtitle', title: subtitle}, subtitle),
        ),
        this.toolbar.choices,
        element(
          'div',
          'icons',
          icon('◐', 'Light or dark', {onclick: theme.toggle}),
          icon('?', 'Keys and gestures', {popoverTargetElement: this.help}),
          this.help,
        ),
      ),
      this.#findings(),
      this.notice,
      this.timeline?.element,
      this.toolbar.element,
      this.stage,
    ];
  }

  #findings() {
    const [worst, ...others] = seriousFindings(this.scene.profile);
    return (
      worst &&
      element(
        'div',
        `alert ${worst.severity}`,
        element('span', {title: worst.text}, worst.text),
        button(
          others.length ? `and ${plural(others.length, 'more finding')}` : 'Details',
          '',
          () => openTab(this.scene, 'inputs'),
          'link',
        ),
      )
    );
  }

  /** Views are made when they are first opened. */
  #view() {
    const {scene, signal} = this;
    const tab = tabOf(scene.state);
    const {base, now} = scene.weights.whole;
    if (tab === 'inputs') return this.#memo.of(tab, [], () => new InputsView(scene.profile));
    if (!base && !now) return this.nothing;
    if (tab === 'sandwich') return this.#memo.of(tab, [], () => new SandwichView(scene, signal));
    if (tab === 'functions') return this.#memo.of(tab, [], () => new TableView(scene, 'Functions'));
    if (tab === 'modules') return this.#memo.of(tab, [], () => new TableView(scene, 'Modules'));
    return this.#memo.of('graph', [], () => new GraphView(scene, signal));
  }

  render() {
    const {scene, stage} = this;
    const view = this.#view();
    const hadFocus = stage.contains(document.activeElement);
    if (scene.palette.dark !== this.theme.isDark()) {
      scene.palette = new Palette(scene.profile.functions, this.theme.isDark());
    }
    this.notice.textContent = eventNotice(scene);
    this.toolbar.render();
    if (stage.firstChild !== view.element) fill(stage, [view.element]);
    view.render();
    this.timeline?.render();
    // What had the focus may be gone, and the keyboard should go on from here and not from the top.
    if (hadFocus && !stage.contains(document.activeElement)) this.#focusView();
  }

  #focusView() {
    const first = this.stage.querySelector('.subject, .graph-view .flames, tbody button');
    if (first instanceof HTMLElement) first.focus({preventScroll: true});
  }

  /** Returns whether the key meant anything. @param {KeyboardEvent} event */
  press({key, target, ctrlKey, metaKey, altKey}) {
    const {scene} = this;
    const {state} = scene;
    const view = this.#view();
    const tab = TAB_KEYS.get(key);
    const isIn = (/** @type {string} */ selector) => target instanceof Element && target.matches(selector);
    if (key === 'Escape') return !this.help.matches(':popover-open') && this.#escape();
    if (ctrlKey || metaKey ? key !== 'f' : altKey || isIn('input:not([type=checkbox]), select')) return false;
    if (key === '/' || ctrlKey || metaKey) {
      this.toolbar.search.focus();
      this.toolbar.search.select();
    } else if (key === 't') this.theme.toggle();
    else if (key === '?') this.help.togglePopover();
    else if (tab) openTab(scene, tab === tabOf(state) ? 'graph' : tab);
    else {
      return (
        view instanceof GraphView &&
        !isIn(key === 'Enter' ? 'button, input' : '.tracks, .lanes') &&
        view.flames.press(key)
      );
    }
    return true;
  }

  #escape() {
    const {scene} = this;
    const {state} = scene;
    const isMenuOpen = document.activeElement?.closest('.actions');
    this.#focusView();
    if (isMenuOpen) return true;
    if (state.search || state.category) scene.go({search: '', category: ''});
    else if (state.view) scene.go({view: ''});
    else if (state.zoom || state.magnify) scene.go({zoom: '', magnify: ''});
    else scene.selectRange(undefined);
    return true;
  }
}
