// The worker of command.js, which calls main().

import {workerData} from 'node:worker_threads';
import {Host} from '../host.js';
import {Instance} from '../module.js';
import {realFiles} from './files.js';
import {nodeSystem} from './system.js';
import {CANCELLED, compileModule} from './threads.js';

/** @type {{words: string[], flags: Int32Array}} */
const {words, flags} = workerData;

const host = new Host(
  nodeSystem(() => realFiles),
  () => {
    if (Atomics.exchange(flags, CANCELLED, 0)) instance.c.pc_cli_interrupt();
  },
);
const instance = new Instance(compileModule(), (made) => host.imports(made));
const argv = ['perfconv', ...words].map((word) => instance.newString(word));
process.exit(instance.c.__main_argc_argv(argv.length, instance.newList(argv)));
