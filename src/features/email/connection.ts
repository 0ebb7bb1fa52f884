import { ToolError } from "../../core/index.js";
import { hostPortOf } from "../../host/net/hosts.js";
import { unknown } from "../../workflow/format/graph.js";
import type { Scope } from "../../workflow/index.js";

const PORTS = { smtp: { plain: 587, tls: 465 }, imap: { plain: 143, tls: 993 } };

export interface MailServer {
  host: string;
  port: number;
  /** TLS from the first byte. Otherwise STARTTLS is used where it is offered. */
  secure: boolean;
  /** A password must not cross a network in the clear. */
  needsStartTls: boolean;
  auth?: { user: string; pass: string };
}

/** A named connection, once the gate has let the call reach it. */
export async function reachServer(protocol: "smtp" | "imap", name: string, { run, call }: Scope): Promise<MailServer> {
  const known =
    run.workflow?.config[protocol] ?? new Map(Object.entries(run.services.host.settings.connections[protocol]));
  // A connection that a variable defines is known in lower case.
  const found = known.get(name) ?? known.get(name.toLowerCase());
  if (!found) throw new ToolError(unknown(`${protocol.toUpperCase()} connection`, name, known));
  const { host, username: user, password: pass = "" } = found;
  const secure = found.tls ?? found.port === PORTS[protocol].tls;
  const port = found.port || PORTS[protocol][secure ? "tls" : "plain"];
  const url = `${protocol}://${host.includes(":") ? `[${host}]` : host}:${port}`;
  if (!host || !URL.canParse(url))
    throw new ToolError(`The connection ${name} needs a host, such as mail.example.com, and a port.`);
  await call.reach(url, { by: "tool", isRead: false });
  const needsStartTls = !secure && !!user && hostPortOf(new URL(url)).host !== "localhost";
  return { host, port, secure, needsStartTls, auth: user ? { user, pass } : undefined };
}
