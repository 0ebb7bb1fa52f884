import {
  amount,
  count,
  duration,
  flag,
  harmless,
  isOff,
  type Sections,
  size,
  table,
  text,
  texts,
} from "../../settings/fields.js";

export const browserSettings = {
  browser: table({
    enabled: harmless(flag("Whether the `browser_*` tools exist and `browser` resources run.", false), isOff),
    executable: text("The Chromium, Chrome or Edge to run. The default is the first one found."),
    image: text("A Docker or Podman image with Chromium, to run in place of a local one."),
    cdp_url: text("The DevTools endpoint of a Chromium that already runs on this machine, in place of either."),
    memory_limit: size("The memory of one browser, such as `512m` or `2g`; `0` is no limit.", "512m"),
    cpu_limit: amount("The cores of a container; 0 is no limit.", 1),
    profile_dir: text("Where profiles are kept, from Handloom's home folder.", "browser-profiles"),
    session_ttl: duration("How long an unused browser lives; 0 is until Handloom ends.", 10 * 60_000),
    max_pages: { ...count("Pages that one browser may have open.", 5), minimum: 1 },
    url_allowlist: table({ domains: texts("The only domains that it may reach, such as `*.x.com`; empty is all.") }),
    allow_private_hosts: texts("Private and loopback servers that it may reach, each as `host:port`."),
  }),
};

declare module "../../settings/settings.js" {
  interface Settings extends Sections<typeof browserSettings> {}
}
