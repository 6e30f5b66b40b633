// Chromium and Firefox, driven by Puppeteer. Starting one is slow, so a file of tests shares it.
//
// Neither may reach beyond loopback: no name resolves, and their updates, telemetry and other background
// networking are off.
import {createRequire} from 'node:module';
import {after} from 'node:test';
import {findProgram, installed, needing} from './support.mjs';

const SETTINGS = {
  chromium: {
    browser: 'chrome',
    pipe: true,
    args: [
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      '--no-proxy-server',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-domain-reliability',
      '--disable-sync',
      '--disable-breakpad',
      '--metrics-recording-only',
      '--no-pings',
      '--force-prefers-reduced-motion',
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ],
  },
  'firefox-esr': {
    browser: 'firefox',
    // A release build ignores `services.settings.server` without the first.
    env: {...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: '1', MOZ_CRASHREPORTER_DISABLE: '1'},
    extraPrefsFirefox: {
      'network.dns.disabled': true,
      'network.proxy.type': 0,
      'network.trr.mode': 5,
      'network.captive-portal-service.enabled': false,
      'network.connectivity-service.enabled': false,
      'services.settings.server': 'data:,#remote-settings-dummy/v1',
      'app.update.auto': false,
      'app.normandy.enabled': false,
      'browser.region.update.enabled': false,
      'browser.region.network.url': '',
      'datareporting.healthreport.uploadEnabled': false,
      'datareporting.policy.dataSubmissionEnabled': false,
      'datareporting.usage.uploadEnabled': false,
      'dom.push.connection.enabled': false,
      'extensions.systemAddon.update.enabled': false,
      'toolkit.telemetry.enabled': false,
      'toolkit.telemetry.unified': false,
      'ui.prefersReducedMotion': 1,
    },
  },
};

export const BROWSERS = Object.keys(SETTINGS);

/** Options for a test that needs the browser. */
export const needingBrowser = (name, ...others) => needing(name, 'node_modules/puppeteer-core', ...others);

export function launch(name, args = []) {
  const puppeteer = createRequire(installed('index.js'))('puppeteer-core');
  const settings = SETTINGS[name];
  return puppeteer.launch({
    ...settings,
    args: [...(settings.args ?? []), ...args],
    executablePath: findProgram(name),
    defaultViewport: {width: 1200, height: 800},
    timeout: 180_000,
  });
}

/**
 * Returns a function that calls `use` with a blank page of the browser, which is started on first use. It fails if
 * the page throws, opens a dialog, or asks for anything beyond loopback.
 */
export function sharedBrowser(name, args) {
  let started;
  after(async () => (await started)?.close());
  return async (use) => {
    const page = await (await (started ??= launch(name, args))).newPage();
    const faults = [];
    page.setDefaultTimeout(90_000);
    page.on('pageerror', (error) => faults.push(error.stack ?? error));
    page.on('request', (request) => {
      if (!/^(file|blob|data|about):|^http:\/\/127\.0\.0\.1:/.test(request.url())) faults.push(request.url());
    });
    page.on('dialog', (dialog) => {
      faults.push(dialog.message());
      dialog.dismiss();
    });
    const result = await use(page).catch((error) => faults.push(error.stack));
    await page.close();
    if (faults.length) throw new Error(faults.join('\n'));
    return result;
  };
}
