import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { browserConfig, browserSpace, installPlaywright, LOGIN_SITE, site } from "../../../test/support/browser.js";
import { needProgram } from "../../../test/support/programs.js";
import { workspace } from "../../../test/support/toolbox.js";
import { memoryLimitOf } from "../../host/processes/memory.js";
import { profileFolder, saveCookies } from "./profiles.js";

const SHOP = `<title>Shop</title><nav><ul><li><a href=/a>Tea</a><li><a href=/b>Tea cups</a></ul></nav>
<h1>Order</h1><div><div><p>Some <b>bold</b> text and a <a href=/c>link</a></div></div>
<label>Note <input id=note></label><select aria-label=Size><option value=s>Small<option value=l>Large</select>
<table><tr><th>Item<th>Price<tr><td>Tea<td>3 €</table><button disabled>Pay</button>
<iframe srcdoc="<button onclick='setTimeout(() => this.after(&quot;Thanks&quot;), 400)'>Tip</button>"></iframe>`;

const APP = `<div contenteditable><p>Draft</div><button onclick="this.after('Saved')"><div>Save</div><div>all</div></button>
<input role=combobox aria-label=Tea onclick="teas.hidden = false">
<ul id=teas hidden onclick="hidden = true; this.after('Brewing ' + event.target.innerText)"><li role=option>Green<li role=option>Black</ul>
<select aria-label=Year>${Array.from({ length: 100 }, (_, index) => `<option>AD ${1900 + index}`).join("")}</select>
<div style="height: 30000px"></div><iframe loading=lazy src=/></iframe>`;

test("a snapshot is compact, and its elements are found by reference, text or selector", async (context) => {
  const { go, text, call, callFully, origin } = await browserSpace(context, { "/": SHOP, "/app": APP });
  const shown = await go();
  expect(shown.replace(/\[(f\d+)?e\d+\]/g, "[ref]")).toBe(`Shop <${origin}/>
navigation:
 link "Tea" [ref]
 link "Tea cups" [ref]
heading "Order"
Some bold text and a link "link" [ref]
textbox "Note" [ref]
combobox "Size" [ref]:
 option "Small" selected
 option "Large"
table:
 Item | Price
 Tea | 3 €
button "Pay" disabled [ref]
iframe: button "Tip" [ref]`);

  const note = /"Note" (\[\w+\])/.exec(shown)[1];
  await text("browser_fill", { ref: note, text: "wrong" });
  await text("browser_press", { key: "ctrl+a", selector: "#note" });
  await text("browser_press", { key: "x" });
  await text("browser_select", { target: "Size", value: "Large" });
  await text("browser_click", { target: "Tip" });
  expect(await text("browser_wait", { text: "Thanks" })).toMatch(/"Note" \[\w+\]: x\n.*"Large" selected.*Thanks/s);
  expect(await text("browser_extract_text", { target: "table" })).toBe("Item\tPrice\nTea\t3 €");
  expect(await text("browser_extract_html", { target: "h1" })).toBe("<h1>Order</h1>");
  const { images } = await callFully("browser_screenshot", { full_page: true });
  expect(images).toEqual([{ mediaType: "image/jpeg", data: expect.stringMatching(/^\/9j\//) }]);

  expect(await text("browser_click", { target: "li > a" })).toContain('2 elements match "li > a".');
  expect((await call("browser_wait", { text: "Never", seconds: 0.1 })).ok).toBe(false);
  expect(await text("browser_click", { target: "Tea" })).toBe(`<${origin}/a>\nNot here`);
  expect(await text("browser_fill", { target: note, value: "" })).toContain("Nothing on the page matches");
  expect(await go("/a")).toMatch(/^\[HTTP 404\]/);

  // An editor, a drawn drop-down and a long one, named as models name them.
  const [editor] = /^textbox \[\w+\]/m.exec(await go("/app"));
  expect(await text("browser_screenshot", { full_page: true })).toContain("It is cut at 7000 pixels");
  await text("browser_fill", { target: editor, value: "Final" });
  for (const target of ['button "Save all"', "Save all button", "button:contains('Save')"])
    await text("browser_click", { target });
  expect(await text("browser_click", { ref: 9 })).toContain("Nothing on the page matches");
  expect(await text("browser_fill", { target: "Year", value: 1 })).toBe("Year takes no text. Use browser_select.");
  expect(await text("browser_select", { target: "Tea", value: "Red" })).toMatch(/Choose from: Green, Black$/);
  expect(await text("browser_select", { target: "Year", value: "1950" })).toMatch(/Choose from: AD 1950$/);
  await text("browser_select", { target: "Tea", value: "black" });
  await text("browser_select", { target: "Year", value: "ad 1950" });
  expect(await text("browser_press", { key: "page down" })).toMatch(
    /: Final\nbutton "Save all" \[\w+\]\n(Saved){3}\n.*Brewing Black.*1919"\n option "AD 1950" selected\n and 79 more\niframe$/s,
  );
});

test("long pages, dialogs, pop-ups, downloads and uploads", async (context) => {
  const lines = Array.from({ length: 900 }, (_, index) => `Zeile ${index} 😀`);
  const pages = {
    "/long": lines.map((line) => `<p>${line}`).join(""),
    "/file": (_, response) =>
      response.writeHead(200, { "content-disposition": "attachment; filename=a.csv" }).end("1,2"),
    "/endless": (_, response) =>
      response.writeHead(200, { "content-disposition": "attachment; filename=b.csv" }).write("1,2\n".repeat(1000)),
    "/": `<button onclick="this.after(confirm('Sure?') ? 'Agreed' : '')">Ask</button><a href=/ target=_blank>Pop</a>
      <a href=/file>Get</a><button onclick="pick.click()">Attach</button>
      <input id=pick type=file hidden onchange="files[0].text().then((text) => this.after(files[0].type + text))">`,
  };
  const { go, text } = await browserSpace(context, pages, "max_pages = 2", {
    files: { "a.txt": `${" ".repeat(300_000)}hello` },
  });
  const first = await go("/long");
  const second = await text("browser_snapshot", { start_index: /start_index=(\d+)/.exec(first)[1] });
  expect(`${first}\n${second}`.match(/^Zeile.*/gm)).toEqual(lines);

  await go();
  expect(await text("browser_click", { target: "Ask" })).toMatch(/^\[A dialog said "Sure\?" and was cancelled/);
  expect(await text("browser_click", { target: "Ask", dialog: "ok" })).toContain("Agreed");

  const download = await text("browser_click", { target: "Get" });
  expect(readFileSync(/Downloaded (.*a\.csv)/.exec(download)[1], "utf8")).toBe("1,2");
  expect(await go("/file")).toContain("Downloaded");
  await text("browser_upload", { target: "Attach", path: "a.txt" });
  expect(await text("browser_extract_text")).toContain("text/plain hello");
  expect(await text("browser_upload", { target: "#pick", path: "~/.handloom/config.toml" })).toMatch(
    /^permission denied/,
  );

  expect(await text("browser_click", { target: "Pop" })).toContain("Page 2 opened");
  expect(await text("browser_click", { target: "Pop" })).toContain("A pop-up was closed");
  expect(await go("/", { new_page: true })).toContain("max_pages allows 2 pages");
  await text("browser_snapshot", { page: 1 });
  expect(await text("browser_list_pages")).toMatch(/^1\..*\(current\)\n2\..*>$/);
  await text("browser_close", { page: 1 });
  expect(await text("browser_list_pages")).toMatch(/^1\..*\(current\)$/);
  expect(await go("/endless")).toContain("[b.csv is still downloading.]");
  expect(await text("browser_close")).toBe("The browser is closed. That cancelled the download of b.csv.");
});

test("an account is filled in only on its own site, and no password comes back", async (context) => {
  needProgram(context, "chromium");
  const reveal = `<input id=a type=password value=stored><input id=b type=password onblur="type = 'text'; document.title = value">`;
  const origin = await site({ ...LOGIN_SITE, "/reveal": reveal });
  const account = (name, url) =>
    `[identity.accounts.${name}]\nusername = "ada"\npassword = "open-sesame"\nurl = "${url}"\n`;
  const config = browserConfig(origin, account("shop", origin) + account("bank", "https://bank.invalid"));
  const { text } = await workspace({ config, before: installPlaywright });
  await text("browser_navigate", { url: origin });
  expect(await text("browser_fill", { target: "Password", account: "bank" })).toBe(
    "The account bank is filled in only on https://bank.invalid.",
  );
  for (const target of ["Name", "Password"]) await text("browser_fill", { target, account: "shop" });
  expect(await text("browser_snapshot")).toMatch(/"Name" \[\w+\]: ada\ntextbox "Password" \[\w+\]: ••••\n/);
  expect(await text("browser_click", { target: "Log in" })).toContain("Welcome back");

  await text("browser_navigate", { url: `${origin}/reveal` });
  await text("browser_fill", { target: "#b", value: "hunter two" });
  const shown = await text("browser_press", { key: "tab" });
  expect(shown).toMatch(/^\[redacted:PASSWORD\] .*••••.*\[redacted:PASSWORD\]$/s);
});

test("a screenshot covers a typed password that the page reveals", async (context) => {
  const reveal = `<input id=a type=password onblur="type = 'text'; echo.innerText = value"><button>OK</button><p id=echo></p>
    <div style="height: 30000px"></div><iframe loading=lazy src=/></iframe>`;
  const { go, text, callFully } = await browserSpace(context, { "/": reveal });
  async function screenshotWith(value) {
    await go();
    await text("browser_fill", { target: "#a", value });
    await text("browser_press", { key: "tab" });
    return (await callFully("browser_screenshot")).images[0].data;
  }
  expect(await screenshotWith("hunter two")).toBe(await screenshotWith("open sesame"));
});

test("uploads that are too large together are refused in words", async (context) => {
  const files = { a: Buffer.alloc(26 * 2 ** 20) };
  const { go, text } = await browserSpace(context, { "/": "<input type=file multiple>" }, "", { files });
  await go();
  expect(await text("browser_upload", { target: "input", paths: ["a", "a"] })).toBe(
    "The files are too large to upload together: the limit is 52.4 MB.",
  );
});

test("another agent's profile is removed only if the user agrees, in any mode", async () => {
  const { runtime, call, text } = await workspace({
    config: "browser.enabled = true",
    permission: "danger-full-access",
  });
  const agents = async () => JSON.parse(await text("browser_profile_list")).profiles.map(({ agent }) => agent);
  for (const agent of ["default", "../Other"]) await saveCookies(profileFolder(runtime.host.settings, agent), []);
  for (const name of ["browser_profile_clear", "browser_profile_delete"]) {
    for (const ask of [undefined, () => "no"])
      expect((await call(name, { agent: "../Other" }, { ask })).text).toMatch(/^permission denied/);
  }
  expect(await text("browser_profile_delete", { agent: ".." })).toContain("There is no browser profile");
  await call("browser_profile_clear");
  expect(await agents()).toEqual(["../Other", "default"]);
  await call("browser_profile_delete", { agent: "../Other" }, { ask: () => true });
  await call("browser_profile_delete");
  expect(await agents()).toEqual([]);
});

test("the tools are off until the user turns them on, which an untrusted project cannot", async () => {
  const { runtime } = await workspace({ files: { ".handloom/config.toml": "browser.enabled = true" } });
  expect(runtime.features.flatMap(({ tools = [] }) => tools).filter(({ name }) => /^browser/.test(name))).toEqual([]);
});

test("memory_limit is read as people type it, or refused in words", async () => {
  const limitOf = async (typed) =>
    memoryLimitOf((await workspace({ config: `browser.memory_limit = ${typed}` })).runtime.host.settings.browser);
  const limits = await Promise.all(['"512M"', '" 512 MB"', '"1.5g"', '"1GiB"', "0"].map(limitOf));
  expect(limits.map((bytes) => bytes / 2 ** 20)).toEqual([512, 512, 1536, 1024, 0]);
  for (const typed of ["512", '"lots"', '".g"', '"1,5g"', "true"])
    await expect(limitOf(typed)).rejects.toThrow('browser.memory_limit must be written like "512m" or "1.5g" or "0".');
});
