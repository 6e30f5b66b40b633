// One instance of perfconv.wasm, and the ways into and out of its memory.
//
// A pointer or a size from the module is a signed 32-bit number, so above 2 GiB it is negative until `>>> 0`.

const PAGE_BYTES = 1 << 16,
  MOST_PAGES = 1 << 16;

const encoder = new TextEncoder(),
  decoder = new TextDecoder('utf-8', {ignoreBOM: true});

/** @typedef {Record<string, (...parameters: any[]) => any>} Functions */

export class Instance {
  #memory;

  /**
   * @param {WebAssembly.Module} module
   * @param {(instance: Instance) => Functions} makeImports Those that it leaves out throw if they are called.
   */
  constructor(module, makeImports) {
    /** @type {Functions} */
    const functions = {
      emscripten_notify_memory_growth: () => this.#growAhead(),
      // The C library's own environment is empty. Ours comes from host.js.
      environ_sizes_get: (count, size) => (this.words(count, 1)[0] = this.words(size, 1)[0] = 0),
      environ_get: () => 0,
      ...makeImports(this),
    };
    /** @type {Record<string, Functions>} */
    const imports = {};
    for (const {module: group, name} of WebAssembly.Module.imports(module)) {
      (imports[group] ??= {})[name] =
        functions[name] ??
        (() => {
          throw new Error(`the module called ${name}`);
        });
    }
    const {exports} = new WebAssembly.Instance(module, imports);
    this.#memory = /** @type {WebAssembly.Memory} */ (exports.memory);
    /** The exported functions of C. */
    this.c = /** @type {Functions} */ (exports);
    this.c._initialize();
  }

  /** Each growth sets off the garbage collector, whereas pages that are not touched cost nothing. */
  #growAhead() {
    const pages = this.buffer.byteLength / PAGE_BYTES;
    try {
      this.#memory.grow(Math.min(pages >> 1, MOST_PAGES - pages));
    } catch {
      // The module has what it asked for.
    }
  }

  /** Another one after each call into the module, if its memory grew. */
  get buffer() {
    return this.#memory.buffer;
  }

  /** A view, not a copy. @param {number} pointer @param {number} size */
  bytes(pointer, size) {
    return new Uint8Array(this.buffer, pointer >>> 0, size >>> 0);
  }

  /** @param {number} pointer @param {number} count */
  words(pointer, count) {
    return new Uint32Array(this.buffer, pointer >>> 0, count);
  }

  /** A view of a C string, without its zero. @param {number} pointer */
  stringBytes(pointer) {
    let size = 0;
    for (const memory = new DataView(this.buffer, pointer >>> 0); memory.getUint8(size);) size++;
    return this.bytes(pointer, size);
  }

  /** @param {number} pointer */
  string(pointer) {
    return decoder.decode(this.stringBytes(pointer));
  }

  /** To be freed. @param {number} size @returns {number} */
  allocate(size) {
    const pointer = this.c.malloc(size);
    if (!pointer) throw new RangeError('out of memory');
    return pointer;
  }

  /** To be freed. @param {string} text */
  newString(text) {
    const encoded = encoder.encode(`${text}\0`),
      pointer = this.allocate(encoded.length);
    this.bytes(pointer, encoded.length).set(encoded);
    return pointer;
  }

  /** Ends in NULL. To be freed. @param {number[]} pointers */
  newList(pointers) {
    const list = this.allocate(4 * (pointers.length + 1));
    this.words(list, pointers.length + 1).set([...pointers, 0]);
    return list;
  }
}
