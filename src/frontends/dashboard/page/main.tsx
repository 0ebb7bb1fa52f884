import { type JSX, render } from "preact";
import { useEffect } from "preact/hooks";
import type { PlaceView } from "../views.js";
import { usePolled } from "./api.js";
import { Browser } from "./pages/browser.js";
import { Jobs } from "./pages/jobs.js";
import { Memory } from "./pages/memory.js";
import { Runs } from "./pages/runs.js";
import { Sessions } from "./pages/sessions.js";
import { Workflows } from "./pages/workflows.js";
import { Alert } from "./parts/bits.js";
import { keepScrolling, useAddress } from "./place.js";
import "./styles/index.css";

const PAGES = [
  { path: "sessions", title: "Sessions", Page: Sessions },
  { path: "workflows", title: "Workflows", Page: Workflows },
  { path: "runs", title: "Runs", Page: Runs },
  { path: "jobs", title: "Jobs", Page: Jobs },
  { path: "memory", title: "Memory", Page: Memory },
  { path: "browser", title: "Browser", Page: Browser },
] as const;

function App(): JSX.Element {
  const { page: chosen, item, search } = useAddress();
  const { title, Page } = PAGES.find(({ path }) => path === chosen) ?? PAGES[0];
  const { data: place, error } = usePolled<PlaceView>("place", 2000);
  useEffect(() => {
    document.title = `${title} · Handloom`;
  }, [title]);

  return (
    <>
      <button type="button" class="skip" onClick={() => document.querySelector<HTMLElement>(".content")?.focus()}>
        Skip to the content
      </button>
      <header class="top">
        <span class="brand">
          <svg viewBox="0 0 20 20" aria-hidden="true">
            <path d="M7 2v7.5M7 16.5V18M13 2v1.5M13 10.5V18" />
            <path class="weft" d="M2 7h1.5M10.5 7H18M2 13h7.5M16.5 13H18" />
          </svg>
          Handloom
        </span>
        <nav aria-label="Pages">
          {PAGES.map((page) => (
            <a key={page.path} href={`#/${page.path}`} aria-current={page.Page === Page && "page"}>
              {page.title}
            </a>
          ))}
        </nav>
        <span class="place" title={place?.folder}>
          {place?.folder.split("/").at(-1)}
        </span>
      </header>
      <Alert text={error} />
      <main>{place && <Page item={item} search={search} place={place} />}</main>
    </>
  );
}

keepScrolling();
render(<App />, document.body.appendChild(document.createElement("div")));
