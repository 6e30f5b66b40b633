// Runs jobs on the library, in a worker.
//
// Each job gets an instance of the module of its own, apart from those on a profile that was read, which share its
// instance. So nothing of one upload is left in memory for the next, and a crash takes only its own job with it.

import {GivenTree, openGiven, openOutput} from './given_files.js';
import {Host} from './host.js';
import {Instance} from './module.js';
import {packColumn} from './tables.js';
/** @import {System} from './host.js' */
/** @import {SymbolRequest} from './index.d.ts' */
/** @import {Caller, Done, Given, Job, Setting} from './messages.d.ts' */

const PC_E_USAGE = 1,
  PC_E_IO = 7,
  PC_E_LIMIT = 5,
  INTERNAL_ERROR = -1;
/** By pc_request_kind. @type {SymbolRequest['kind'][]} */
const REQUEST_KINDS = ['binary', 'debug-file', 'kallsyms', 'proguard'];
/** The bits of pc_option_info.jobs. @type {Record<string, number>} */
const JOB_BITS = {convert: 1, read: 1, write: 1, table: 1, diff: 2, info: 4};
const PROGRESS_INTERVAL_MS = 50;

/**
 * @typedef {object} Surroundings
 * @property {WebAssembly.Module} module
 * @property {Caller} caller
 * @property {string} givenPrefix Of the paths of given files.
 * @property {(given: GivenTree) => System} systemWith
 */

/** @param {unknown} error @returns {Partial<Done>} */
function failureOf(error) {
  if (error instanceof TypeError) return {status: PC_E_USAGE, error: error.message};
  // A browser gives a worker less stack than the deepest name that the demangler takes. Each engine has its own words.
  if (/call stack|recursion/.test(String(error))) {
    return {
      status: PC_E_LIMIT,
      hasCrashed: true,
      error: 'a name in the input nests too deeply for the stack that a worker has',
    };
  }
  return {status: INTERNAL_ERROR, hasCrashed: true, error: `perfconv crashed: ${error}`};
}

export class Library {
  /** What binding.c has shown of a struct. @type {Record<string, any>} */
  #fields = {};
  /** To run when the job ends, the last first. @type {(() => void)[]} */
  #cleanUps = [];
  /** @type {Done['sideFiles']} */
  #sideFiles = new Map();
  #toldAt = -Infinity;
  /** The profile that was read, the converter that did it, and its options. */
  #loaded = {profile: 0, converter: 0, settings: /** @type {[string, string[]][]} */ ([])};

  /** @param {Surroundings} surroundings */
  constructor({module, caller, givenPrefix, systemWith}) {
    this.caller = caller;
    this.tree = new GivenTree(caller, givenPrefix);
    this.host = new Host(systemWith(this.tree));
    this.instance = new Instance(module, (instance) => ({
      ...this.host.imports(instance),
      text_field: (name, text) => (this.#fields[instance.string(name)] = text ? instance.string(text) : null),
      number_field: (name, number) => (this.#fields[instance.string(name)] = number),
      side_file: (name, data, size) => this.#sideFiles.set(instance.string(name), instance.bytes(data, size).slice()),
      progress: (bytesRead, bytesTotal) => this.#onProgress(bytesRead, bytesTotal),
      provide: (request) => this.#onRequest(request),
    }));
    this.c = this.instance.c;
  }

  /** @param {number} bytesRead @param {number} bytesTotal */
  #onProgress(bytesRead, bytesTotal) {
    if (performance.now() - this.#toldAt >= PROGRESS_INTERVAL_MS) {
      this.#toldAt = performance.now();
      this.caller.tell({bytesRead, bytesTotal});
    }
    return !this.caller.isCancelled();
  }

  /** @param {number} request */
  #onRequest(request) {
    const {kind, buildId, path, app, version} = this.#takeFields();
    let given;
    try {
      given = this.caller.provide({kind: REQUEST_KINDS[kind], buildId, path, app, version});
    } catch {
      return this.c.pc_request_fail(request, PC_E_IO, this.#string('the provider failed')); // The caller knows why.
    }
    if (!given) return;
    const depth = this.#cleanUps.length;
    this.c.pc_request_answer(request, this.#input(given));
    this.#cleanUp(depth);
  }

  #takeFields() {
    const fields = this.#fields;
    this.#fields = {};
    return fields;
  }

  /** The structs of a list that ends in NULL. @param {string} type @param {(index: number) => number} at */
  structs(type, at) {
    const all = [];
    for (let pointer; (pointer = at(all.length));) {
      this.c[`pc_js_show_${type}`](pointer);
      all.push(this.#takeFields());
    }
    return all;
  }

  /* ---- What lasts until the job ends ---- */

  /** @param {number} pointer @param {(pointer: number) => void} destroy */
  #own(pointer, destroy = this.c.free) {
    this.#cleanUps.push(() => destroy(pointer));
    return pointer;
  }

  #cleanUp(depth = 0) {
    while (this.#cleanUps.length > depth) this.#cleanUps.pop()?.();
  }

  /** @param {string} text */
  #string(text) {
    return this.#own(this.instance.newString(text));
  }

  /** A place for a pointer, and a function that reads it. @returns {[number, () => number]} */
  #outParameter() {
    const place = this.#own(this.instance.newList([]));
    return [place, () => this.instance.words(place, 1)[0]];
  }

  /** @param {import('./host.js').OpenFile} file */
  #descriptor(file) {
    return this.#own(this.host.add(file), (fd) => this.host.close(fd));
  }

  /** @param {Given} given */
  #pathOf(given) {
    return 'path' in given ? given.path : this.tree.mount(given);
  }

  /** @param {Given} given */
  #input(given) {
    return this.#own(
      'handle' in given
        ? this.c.pc_input_from_fd(this.#descriptor(openGiven(this.caller, given)), this.#string(given.name))
        : this.c.pc_input_from_path(this.#string(this.#pathOf(given))),
      this.c.pc_input_destroy,
    );
  }

  /** @param {Job['output']} place */
  #output(place) {
    const {c} = this;
    if (typeof place === 'object') return this.#own(c.pc_output_to_path(this.#string(place.path)), c.pc_output_destroy);
    const output =
      place === 'memory'
        ? c.pc_output_to_memory()
        : c.pc_output_to_fd(this.#descriptor(openOutput(this.caller)), this.#string('the output'));
    if (output) c.pc_js_take_side_files(output);
    return this.#own(output, c.pc_output_destroy);
  }

  /* ---- Jobs ---- */

  /** @param {string} name @returns {Record<string, any> | undefined} */
  #option(name) {
    return this.structs('option', (index) => (index ? 0 : this.c.pc_option_find(this.#string(name))))[0];
  }

  /** The values as the command would have them. @param {Job['kind']} kind @param {Setting} setting @returns {[string, string[]]} */
  #resolve(kind, [name, values]) {
    const texts = values.map((value) => (typeof value === 'object' ? this.#pathOf(value) : String(value)));
    const option = this.#option(name);
    if (!option) throw new TypeError(`unknown option ${name}`);
    if (!(option.jobs & JOB_BITS[kind])) throw new TypeError(`${kind} has no use for --${name}`);
    if (option.value && values.some((value) => typeof value === 'boolean'))
      throw new TypeError(`--${name} takes a value, not true or false`);
    // It would pass for no filter, and select everything.
    if (!values.length && option.group === 'Filters')
      throw new TypeError(`--${name} is empty; give null for no filter`);
    if (option.isList || texts.length < 2) return [name, texts];
    if (!option.value?.includes(',')) throw new TypeError(`--${name} takes one value`);
    return [name, [texts.join()]];
  }

  /** @param {Job} job @returns {Partial<Done>} */
  #run({kind, inputs: given, baseCount, output: place, table: tableName, settings: ownSettings, hasProvider}) {
    const {c, instance} = this,
      loaded = this.#loaded;
    if (kind === 'formats') {
      return {
        formats: this.structs('format', c.pc_format_at).map(({name, summary, extension, readable, writable}) => ({
          name,
          summary,
          extension,
          readable: Boolean(readable),
          writable: Boolean(writable),
        })),
      };
    }
    // Added to that of `read`, a filter would select more than either.
    const replaced = new Set(ownSettings.map(([name]) => this.#option(name)?.names));
    const settings = [
      ...loaded.settings.filter(([name]) => !replaced.has(this.#option(name)?.names)),
      ...ownSettings.map((setting) => this.#resolve(kind, setting)),
    ];
    const converter = this.#own(c.pc_converter_create(0), c.pc_converter_destroy);
    if (!converter) throw new RangeError('out of memory');
    c.pc_js_set_callbacks(converter, hasProvider);
    for (const [name, texts] of settings)
      for (const text of texts) c.pc_converter_set(converter, this.#string(name), this.#string(text));
    if (loaded.converter) c.pc_converter_share_binaries(converter, loaded.converter);

    const inputs = given.map((one) => this.#input(one)),
      list = this.#own(instance.newList(inputs));
    const [reportOut, report] = this.#outParameter(),
      [handleOut, handle] = this.#outParameter();
    const output = this.#output(place);
    const status = {
      convert: () => c.pc_converter_convert(converter, list, inputs.length, output, reportOut),
      info: () => c.pc_converter_info(converter, inputs[0], output, reportOut),
      diff: () =>
        c.pc_converter_diff_runs(
          converter,
          list,
          baseCount,
          list + 4 * baseCount,
          inputs.length - baseCount,
          output,
          reportOut,
        ),
      read: () => c.pc_converter_read(converter, list, inputs.length, handleOut, reportOut),
      write: () => c.pc_converter_write(converter, loaded.profile, output, reportOut),
      table: () => c.pc_converter_table(converter, loaded.profile, this.#string(tableName), handleOut, reportOut),
    }[kind]();

    if (kind === 'read') {
      this.#loaded = {profile: handle(), converter, settings};
      this.#cleanUps = []; // The profile borrows the descriptors.
    }
    const table =
      kind === 'table' && handle() ? this.#packTable(this.#own(handle(), c.pc_data_table_destroy)) : undefined;
    const [sizeOut, size] = this.#outParameter();
    const data = instance
      .bytes(status === 0 && place === 'memory' ? c.pc_output_data(output, sizeOut) : 0, size())
      .slice();
    return {
      status,
      data,
      table,
      ...(report() ? this.#describe(this.#own(report(), c.pc_report_destroy)) : {error: 'out of memory'}),
    };
  }

  /** @param {number} table */
  #packTable(table) {
    const length = this.c.pc_data_table_rows(table);
    const columns = this.structs('column', (index) => this.c.pc_data_table_column(table, index));
    return {length, columns: columns.map((column) => packColumn(this.instance.buffer, column, length))};
  }

  /** @param {number} report */
  #describe(report) {
    return {
      report: this.instance.string(this.c.pc_report_json(report)),
      summary: this.instance.string(this.c.pc_report_summary(report)),
      notes: this.structs('note', (index) => this.c.pc_report_note_at(report, index)).map(
        ({kind, code, text, advice, input, offset, count}) => ({
          kind,
          code,
          text,
          advice,
          input,
          offset: offset < 0 ? null : offset,
          count,
        }),
      ),
    };
  }

  /** @param {Job} job @returns {Done} */
  run(job) {
    this.#sideFiles = new Map();
    this.#toldAt = -Infinity;
    let outcome;
    try {
      outcome = this.#run(job);
      this.#cleanUp();
    } catch (error) {
      outcome = failureOf(error);
    }
    const memoryBytes = this.instance.buffer.byteLength;
    return {
      status: 0,
      error: '',
      report: '',
      summary: '',
      notes: [],
      data: new Uint8Array(),
      sideFiles: this.#sideFiles,
      memoryBytes,
      ...outcome,
    };
  }
}

/** What a worker does with its messages. */
export class Runner {
  /** @type {Library | undefined} */
  #library;

  /** @param {Surroundings} surroundings */
  constructor(surroundings) {
    this.surroundings = surroundings;
  }

  /** @param {Job} job */
  run(job) {
    if (job.kind !== 'write' && job.kind !== 'table') this.forget();
    return (this.#library ??= new Library(this.surroundings)).run(job);
  }

  forget() {
    this.#library?.host.closeAll();
    this.#library = undefined;
  }
}
