// `run` installs the packages under $LINTERS, outside the source tree.
import {createRequire} from 'node:module';

const require = createRequire(`${process.env.LINTERS}/`);
const globals = require('globals');

export default [
  require('@eslint/js').configs.recommended,
  {rules: {eqeqeq: 'error', 'no-var': 'error', 'prefer-const': ['error', {destructuring: 'all'}]}},
  {
    files: ['formats/flamegraph/**/*.js', 'bindings/js/src/**/*.js', 'web/app/*.js'],
    languageOptions: {globals: globals.browser},
    rules: {
      // Text from a recording must never become markup or code.
      'no-eval': 'error',
      'no-new-func': 'error',
      'no-restricted-properties': [
        'error', {property: 'innerHTML'}, {property: 'outerHTML'}, {property: 'insertAdjacentHTML'},
      ],
    },
  },
  {files: ['bindings/js/{*,bin/*,src/node/*}.js', 'web/build.js'], languageOptions: {globals: globals.nodeBuiltin}},
  // The tests run in Node, and hand some of their functions to a browser.
  {files: ['**/*.mjs'], languageOptions: {globals: {...globals.node, ...globals.browser}}},
];
