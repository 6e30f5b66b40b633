// One line for each test, and the totals last.

export default async function* report(events) {
  const counts = {passed: 0, failed: 0, skipped: 0};
  for await (const {type, data} of events) {
    if (type === 'test:stderr') {
      yield data.message;
    } else if (type === 'test:fail') {
      counts.failed++;
      const {error} = data.details;
      yield `FAILED  ${data.name}\n${(error.cause ?? error).stack ?? error.message}\n`;
    } else if (type === 'test:pass') {
      counts[data.skip ? 'skipped' : 'passed']++;
      yield data.skip ? `skipped ${data.name}: ${data.skip}\n` : `ok      ${data.name}\n`;
    }
  }
  yield `${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped\n`;
}
