#!/usr/bin/env node
import {runCommand} from '../src/node/command.js';

runCommand(process.argv.slice(2));
