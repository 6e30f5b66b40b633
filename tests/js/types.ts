// Checked against the installed package, and never run.
import {PerfconvError, convert, diff, info, read} from 'perfconv';
import {configure} from 'perfconv/browser';

configure({wasm: new Uint8Array()});
const {data} = await convert(['a.data', new Blob()], null, {
  maxMemory: '1G',
  no_inline: true,
  symdir: [new Blob()],
  comm: /main/,
});
new Blob([data]);
(
  await info(new Uint8Array(), {provider: async ({buildId}) => (buildId ? new Blob() : null)})
).events[0].samples.toFixed();
(await diff('a', 'b', {failAbove: 5})).report.gate?.passed.valueOf();
for await (const {frames} of (await read('a', {time: [1, null]})).samples()) frames[0].function?.trim();
export const isTooLarge = (error: unknown) => error instanceof PerfconvError && error.code === 'limit';

// @ts-expect-error
await convert('a', null, {maxMemroy: '1G'});
// @ts-expect-error
await convert('a', null, {granularity: 'word'});
// @ts-expect-error
await convert('a', null, {raw: 'yes'});
