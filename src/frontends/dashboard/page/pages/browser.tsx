import type { JSX } from "preact";
import { formatBytes, plural } from "../../../../core/text.js";
import type { BrowserConfigView, BrowserView, ProfileView } from "../../views.js";
import { useAction, usePolled } from "../api.js";
import { facts, formatTime } from "../format.js";
import { Alert, Badge, DeleteButton, Empty, Failure } from "../parts/bits.js";

export function Browser(): JSX.Element {
  const polled = usePolled<BrowserConfigView>("v1/browser/config", 60_000);
  if (polled.status === 503) {
    return (
      <Empty title="The browser is off" example={"[browser]\nenabled = true"}>
        To give agents a browser, add this to ~/.handloom/config.toml and start the dashboard again.
      </Empty>
    );
  }
  if (!polled.data) return <Failure of={polled} />;
  const { memory_limit, max_pages, session_ttl, url_allowlist } = polled.data;
  return (
    <div class="content alone" tabIndex={-1}>
      <header class="heading">
        <h1>Browser</h1>
        <p class="note">
          {facts(
            `Reaches ${url_allowlist.domains.join(", ") || "any public site"}`,
            `up to ${plural(max_pages, "page")}`,
            memory_limit !== "0" && `${memory_limit} of memory`,
            session_ttl > 0 && `closes after ${facts(session_ttl)} unused`,
          )}
        </p>
      </header>
      <LiveBrowsers />
      <Profiles />
    </div>
  );
}

function LiveBrowsers(): JSX.Element {
  const polled = usePolled<{ sessions: BrowserView[] }>("v1/browser/sessions");
  return (
    <section class="card rows" aria-label="Live browsers">
      <h2>Live browsers</h2>
      <Failure of={polled} />
      {polled.data?.sessions.length === 0 && (
        <p class="note">None is running. One starts when an agent or a workflow opens a page.</p>
      )}
      <ul>
        {polled.data?.sessions.map(({ name, status, tool_count, pages }, index) => (
          <li key={index}>
            <b>{name}</b>
            <div class="value">
              {pages.map(({ title, url }, number) => (
                <p key={number}>
                  {title} <span class="note">{url}</span>
                </p>
              ))}
            </div>
            <span class="note">{tool_count > 0 && plural(tool_count, "tool")}</span>
            <Badge state={status} />
          </li>
        ))}
      </ul>
    </section>
  );
}

function Profiles(): JSX.Element {
  const polled = usePolled<{ profiles: ProfileView[] }>("v1/browser/profiles", 5000);
  const [act, error] = useAction();
  return (
    <section class="card rows" aria-label="Profiles">
      <h2>
        Profiles <span class="note">Each agent's cookies and logins</span>
      </h2>
      <Failure of={polled} />
      <Alert text={error} />
      {polled.data?.profiles.length === 0 && (
        <p class="note">None yet. An agent gets one when it first opens a page.</p>
      )}
      <ul>
        {polled.data?.profiles.map(({ agent, domains, size_bytes, last_used }) => (
          <li key={agent}>
            <b>{agent}</b>
            <p class="value">{domains.join(", ") || "No cookies"}</p>
            <span class="note">{facts(formatBytes(size_bytes), formatTime(Date.parse(last_used)))}</span>
            <DeleteButton
              name={agent}
              onDelete={() => act("DELETE", `v1/browser/profiles/${encodeURIComponent(agent)}`)}
            />
          </li>
        ))}
      </ul>
    </section>
  );
}
