import { once } from "node:events";
import { request as requestHttp } from "node:http";
import { request as requestHttps } from "node:https";
import { connect, type LookupFunction, type Socket } from "node:net";
import { bareHost, hostAndPort } from "./guard.js";

/** A raw connection to a URL's host, direct or through a proxy. It judges no address: `lookup` comes from the guard. */
export async function openTunnel(
  url: URL,
  { proxy, lookup, signal }: { proxy?: string; lookup?: LookupFunction; signal: AbortSignal },
): Promise<Socket> {
  if (!proxy) {
    const socket = connect({ host: bareHost(url), port: Number(url.port || 443), lookup, signal, noDelay: true });
    await once(socket, "connect");
    return socket;
  }
  const { origin, protocol, username, password } = new URL(proxy);
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  const path = hostAndPort(url);
  const headers = { host: path, ...(username && { "proxy-authorization": `Basic ${login}` }) };
  const request = protocol === "https:" ? requestHttps : requestHttp;
  const servername = bareHost(new URL(origin));
  const outgoing = request(origin, { method: "CONNECT", path, headers, servername, signal, agent: false }).end();
  const [{ statusCode }, socket] = await once(outgoing, "connect");
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`the proxy answered ${statusCode}`);
}
