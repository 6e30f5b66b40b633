// node record.js: records demo.cpuprofile, and works out its totals from its times.
const fs = require('node:fs');
const inspector = require('node:inspector');
const vm = require('node:vm');

const program = `function price(n) { return n < 2 ? n : price(n - 1) + price(n - 2); }
function checkout() { return [24, 25, 26].map((n) => price(n)); }
function search() { return Array.from({length: 20000}, (_, i) => String(i * 7919 % 20011)).sort(); }
setImmediate(function main() { checkout(); search(); });`;

const session = new inspector.Session();
session.connect();
session.post('Profiler.enable');
session.post('Profiler.start');
vm.runInThisContext(program, {filename: 'file:///demo/shop.js'});
setImmediate(() => session.post('Profiler.stop', (error, {profile}) => {
  const lasted = profile.endTime - profile.startTime - profile.timeDeltas[0];
  const event = {name: 'wall-clock', samples: profile.samples.length, period: lasted * 1000};
  const totals = {oracle: 'the time from the first sample to endTime', events: [event]};
  fs.writeFileSync(`${__dirname}/demo.cpuprofile`, JSON.stringify(profile).replaceAll(__dirname, '/demo'));
  fs.writeFileSync(`${__dirname}/demo.cpuprofile.json`, JSON.stringify(totals, null, 2) + '\n');
}));
