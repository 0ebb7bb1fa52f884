import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const DOCS = readdirSync("docs", { recursive: true }).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));
const PAGES = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "SECURITY.md", "examples/README.md", ...DOCS];

const proseOf = (page) => readFileSync(page, "utf8").replace(/^```.*?^```/gms, "");

/** As GitHub makes them. */
function anchorsOf(page) {
  const headings = [...proseOf(page).matchAll(/^#+ (.*)/gm)];
  return headings.map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function linksOf(page) {
  const links = [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)];
  return links.map(([, path, anchor]) => ({ page, target: path ? join(dirname(page), path) : page, anchor }));
}

test("every relative link and anchor in the manual resolves", () => {
  const isBroken = ({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  expect(PAGES.flatMap(linksOf).filter(isBroken)).toEqual([]);
});

test("the README links every page", () => {
  const linked = linksOf("README.md").map(({ target }) => target);
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual(["README.md"]);
});

test("the package holds all that the manual links to", () => {
  const { files } = JSON.parse(readFileSync("package.json", "utf8"));
  const isPacked = ({ target }) => ["README.md", "LICENSE", ...files].includes(target.split("/")[0]);
  expect(PAGES.flatMap(linksOf).filter((link) => !isPacked(link))).toEqual([]);
});

test("the package lists its bundled libraries, at the versions that are pinned", () => {
  const { devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  const { components } = JSON.parse(readFileSync("dist/bundled-libraries.cdx.json", "utf8"));
  const urls = components.map(({ purl }) => decodeURIComponent(purl));
  // One of the command, one of a worker, one of the dashboard's page, and one with a scope.
  for (const name of ["commander", "mathjs", "preact", "@hono/node-server"])
    expect(urls).toContain(`pkg:npm/${name}@${devDependencies[name]}`);
  expect(components.map(({ name }) => name)).not.toContain("vitest");
});
