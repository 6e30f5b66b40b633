// `run` installs the packages under $LINTERS, outside the source tree.
import {createRequire} from 'node:module';

const require = createRequire(`${process.env.LINTERS}/`);
const globals = require('globals');

export default [
  require('@eslint/js').configs.recommended,
  {rules: {eqeqeq: 'error', 'no-var': 'error', 'prefer-const': ['error', {destructuring: 'all'}]}},
  {
    // The page joins these into one script, so each uses names of the others. tsc checks those.
    files: ['formats/flamegraph/*.js'],
    languageOptions: {sourceType: 'script'},
    rules: {
      'no-undef': 'off',
      'no-unused-vars': ['error', {vars: 'local'}],
      // Text from a recording must never become markup or code.
      'no-eval': 'error',
      'no-new-func': 'error',
      'no-restricted-properties': [
        'error', {property: 'innerHTML'}, {property: 'outerHTML'}, {property: 'insertAdjacentHTML'},
      ],
    },
  },
  // The tests run in Node, and hand some of their functions to a browser.
  {files: ['**/*.mjs'], languageOptions: {globals: {...globals.node, ...globals.browser}}},
];
