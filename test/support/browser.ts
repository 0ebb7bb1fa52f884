import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { PLAYWRIGHT } from "../../src/features/browser/playwright.js";
import { PLATFORM } from "../../src/host/downloads/engine.js";
import { needProgram } from "./programs.js";
import { serve } from "./server.js";
import { workspace } from "./toolbox.js";

/** Puts the project's own Playwright where a first use would install it. */
export function installPlaywright({ home }) {
  const { name, version } = PLAYWRIGHT;
  const link = join(home, ".handloom/engines", `${name}-${version}-${PLATFORM}`, "node_modules", name);
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(fileURLToPath(new URL(`../../node_modules/${name}`, import.meta.url)), link);
}

/** Settings that open one site. The allow list keeps any other name from even being looked up. */
export function browserConfig(origin, more = "") {
  return `[browser]
enabled = true
allow_private_hosts = ["${new URL(origin).host}"]
url_allowlist.domains = ["127.0.0.1"]
${more}`;
}

/** Serves pages by path: HTML, or a handler that also gets the request's body. */
export function site(pages) {
  return serve(async (request, response) => {
    const page = pages[request.url.replace(/\?.*/, "")];
    response.setHeader("content-type", "text/html; charset=utf-8");
    if (typeof page === "function") page(request, response, await text(request));
    else response.writeHead(page ? 200 : 404).end(page ?? "Not here");
  });
}

/** A workspace whose browser may reach one site, made of these pages. */
export async function browserSpace(context, pages, more = "", options = {}) {
  needProgram(context, "chromium");
  const origin = await site(pages);
  const space = await workspace({ config: browserConfig(origin, more), before: installPlaywright, ...options });
  return {
    ...space,
    origin,
    go: (path = "/", args = {}) => space.text("browser_navigate", { url: origin + path, ...args }),
  };
}

/** The ids of the Chromium processes whose profile is in this scratch space. */
export function chromiumsOf({ root }) {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "latin1").includes(`--user-data-dir=${root}/`) ? [Number(pid)] : [];
    } catch {
      return [];
    }
  });
}

export const LOGIN_SITE = {
  "/": (request, response) =>
    response.end(
      request.headers.cookie === "user=ada"
        ? "<title>Home</title><p>Welcome back <b id=theme></b></p><script>theme.append(localStorage.theme ?? '')</script>"
        : `<title>Log in</title><form method=post action=/login><label>Name <input name=user></label>
           <input type=password name=password placeholder=Password><button>Log in</button></form>
           <script>localStorage.theme = "dark"</script>`,
    ),
  "/login": (_, response, body) => {
    const cookie = body === "user=ada&password=open-sesame" ? "user=ada; HttpOnly" : "user=nobody";
    response.writeHead(303, { location: "/", "set-cookie": cookie }).end();
  },
};
