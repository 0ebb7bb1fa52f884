import { didYouMean, ToolError } from "../../core/index.js";
import { hostPortOf } from "../../host/net/hosts.js";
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
export async function reachServer(protocol: "smtp" | "imap", given: string, { run, call }: Scope): Promise<MailServer> {
  const name = given || "default";
  const known =
    run.workflow?.config[protocol] ?? new Map(Object.entries(run.services.host.settings.connections[protocol]));
  // A connection that a variable defines is known in lower case.
  const found = known.get(name) ?? known.get(name.toLowerCase());
  if (!found) {
    const advice = didYouMean(name, known.keys()) || ` Add [connections.${protocol}.${name}] to the settings.`;
    throw new ToolError(`There is no ${protocol.toUpperCase()} connection ${name}.${advice}`);
  }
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

/** A mail server passes a message on to any address, so that a model may use the server does not settle where its text goes. */
export async function askAboutRecipients(addresses: string[], written: string, { run, call }: Scope): Promise<void> {
  const { model, isForModel, isDirect } = call.turn;
  if (!(model || isForModel) || isDirect) return;
  const { host } = run.services;
  if (host.mode() === "danger-full-access") return;
  const known = [...(written.match(/[^\s"<>,;\\]+@[\w.-]+/g) ?? []), host.settings.identity.email ?? ""];
  const isKnown = (address: string): boolean => known.some((each) => each.toLowerCase() === address.toLowerCase());
  const domains = addresses.filter((address) => !isKnown(address)).map((address) => address.split("@").at(-1));
  for (const domain of new Set(domains)) {
    if (!/^[\p{L}\d.-]+$/u.test(domain ?? "") || !URL.canParse(`https://${domain}`))
      throw new ToolError(`A recipient's domain, "${domain}", is not valid. Write an address such as ada@example.com.`);
    await call.reach(`smtp://${new URL(`https://${domain}`).hostname}`, { by: "tool", isRead: false });
  }
}
