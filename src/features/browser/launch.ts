// The three ways to a Chromium. Each ends in a context whose every request goes to the guarding proxy.
import { mkdirSync } from "node:fs";
import type { BrowserContext, BrowserContextOptions, BrowserType } from "playwright-core";
import { cleanOutput, messageOf, summarise, ToolError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { isLoopback } from "../../host/net/proxy.js";
import type { Environment } from "../../settings/settings.js";
import { NOWHERE } from "./policy.js";
import { containerScript, findChromium } from "./programs.js";

const START_MS = 60_000;
const NO_DIRECT_UDP = "webrtc-ip-handling-policy=disable_non_proxied_udp";
const FEATURES_OFF = [
  // The address bar's hidden pages cost 40 MB, and half the work of a start.
  "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup",
  // Only the last such flag counts, so it must hold what Playwright turns off too.
  "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose",
  "HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints",
  "PaintHolding,PreconnectToSearch,SuppressFullscreenFromUnfocusedView,TcpPortRandomizationWin",
  "ThirdPartyStoragePartitioning,msEdgeUpdateLaunchServicesPreferredVersion,msForceBrowserSignIn",
];
const FLAGS = [
  // Nothing goes round the proxy: no UDP, and no look-up of a name.
  ...["--disable-quic", `--${NO_DIRECT_UDP}`, `--force-${NO_DIRECT_UDP}`],
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  // Playwright turns off background networking, but these calls are made all the same.
  ...["gaia-url", "gcm-checkin-url", "autofill-server-url", "component-updater=url-source"].map(
    (name) => `--${name}=https://${NOWHERE}/`,
  ),
  ...["--disable-gpu", "--disk-cache-size=50000000", `--disable-features=${FEATURES_OFF.join()}`],
];
/** A local browser gets these variables only, and so none that holds a key. */
const PASSED_ON = /^(PATH|HOME|TMPDIR|TZ|LANG|LANGUAGE|LC_\w+|XDG_\w+|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY)$/;

export type Appearance = Pick<BrowserContextOptions, "viewport" | "userAgent"> & { headless?: boolean };

export interface BrowserLaunch extends Appearance {
  chromium: BrowserType;
  proxy: string;
  /** Chromium's own part of the profile. */
  data: string;
  /** Where downloads arrive. */
  arrivals: string;
  /** A private folder that lasts as long as the browser. */
  scratch: string;
  /** The variables that tie a process to Handloom. */
  mark: Environment;
  /** Aborts when the browser has been given up. */
  released: AbortSignal;
}

export async function launch(host: Host, wanted: BrowserLaunch): Promise<BrowserContext> {
  const { cdp_url } = host.settings.browser;
  try {
    return await (cdp_url ? attach(cdp_url, wanted) : start(host, wanted));
  } catch (error) {
    throw error instanceof ToolError ? error : new ToolError(explain(cleanOutput(messageOf(error))));
  }
}

function start(host: Host, wanted: BrowserLaunch): Promise<BrowserContext> {
  const { chromium, data, arrivals, mark, headless } = wanted;
  const { env, browser } = host.settings;
  for (const folder of [data, arrivals]) mkdirSync(folder, { recursive: true });
  // Playwright turns the sandbox off unless told. Chromium cannot have it as root.
  const chromiumSandbox = process.getuid?.() !== 0;
  const passedOn = Object.entries(env).filter(([name]) => browser.image || PASSED_ON.test(name));
  return chromium.launchPersistentContext(data, {
    ...contextOptions(wanted),
    executablePath: browser.image
      ? containerScript(host, browser.image, { ...wanted, isRoot: !chromiumSandbox })
      : findChromium(host),
    args: FLAGS,
    // Its launcher is often a script, and runs outside the sandbox.
    env: { ...Object.fromEntries(passedOn), PATH: host.programs.path(), ...mark },
    headless,
    chromiumSandbox,
    artifactsDir: arrivals,
    timeout: START_MS,
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
  });
}

/** Makes a context of our own in a browser that is someone else's, where the guard can hold. */
async function attach(endpoint: string, wanted: BrowserLaunch): Promise<BrowserContext> {
  if (!URL.canParse(endpoint) || !isLoopback(new URL(endpoint)))
    throw new ToolError("[browser] cdp_url must be a URL on loopback: a browser elsewhere cannot be guarded.");
  const options = { artifactsDir: wanted.arrivals, noDefaults: true, timeout: START_MS };
  const browser = await wanted.chromium.connectOverCDP(endpoint, options);
  try {
    const { commandLine } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getInfo");
    if (!commandLine.includes(`--${NO_DIRECT_UDP}`))
      throw new ToolError(`Pages could go round the guard by WebRTC. Start that browser with --${NO_DIRECT_UDP}.`);
    return await browser.newContext(contextOptions(wanted));
  } catch (error) {
    await browser.close();
    throw error;
  }
}

function contextOptions({ proxy, viewport, userAgent }: BrowserLaunch): BrowserContextOptions {
  // Without this entry, Chromium goes straight to loopback and link-local addresses.
  return { proxy: { server: proxy, bypass: "<-loopback>" }, viewport, userAgent };
}

function explain(log: string): string {
  if (/sandboxing failed|No usable sandbox/.test(log))
    return "Chromium's sandbox cannot start here. Install the system's own package of it (on Debian, chromium-sandbox).";
  if (/ProcessSingleton|profile (is already|appears to be) in use/.test(log))
    return "Another Chromium is using this browser profile. Close it, or choose another profile with --agent NAME.";
  const lastWords = log.match(/(?<=\[err\] ).*/g)?.at(-1) ?? log.split("\n")[0] ?? "";
  return `The browser did not start (${summarise(lastWords, 300)}). Check the settings under [browser].`;
}
