/** Ollama reads a bare host as plain HTTP on its own port, and a full URL as it stands. */
export function ollamaUrl(variable = ""): string {
  const host = variable.trim();
  if (host.includes("://")) return host;
  const [, name, port = ":11434"] = /^(.*?)(:\d+)?\/?$/.exec(host) ?? [];
  return `http://${name || "127.0.0.1"}${port}`;
}
