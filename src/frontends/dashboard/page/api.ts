import { useEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../../core/errors.js";

const TOKEN = new URLSearchParams(location.search).get("token");
const CHANGED = "handloom-changed";
const GONE = "The dashboard does not answer. Start `handloom dashboard` again, and open its new link.";

export interface Polled<Data> {
  data?: Data;
  error?: string;
  status?: number;
}

async function send<Data>(method: string, path: string, body?: object): Promise<Polled<Data>> {
  const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };
  try {
    const response = await fetch(`/api/${path}`, { method, headers, body: body && JSON.stringify(body) });
    const { ok, status } = response;
    const data = status === 204 ? undefined : await response.json();
    return ok ? { data, status } : { error: data.error, status };
  } catch (error) {
    return { error: error instanceof TypeError ? GONE : messageOf(error) };
  }
}

/** Asks again and again while the tab is in view. Until a new path answers, and after an error, the old data stays. */
export function usePolled<Data>(path: string, everyMs = 1000): Polled<Data> {
  const [polled, setPolled] = useState<Polled<Data>>({});
  const newest = useRef(0);
  useEffect(() => {
    let timer: number | undefined;
    async function poll(): Promise<void> {
      const mine = ++newest.current;
      clearTimeout(timer);
      const fresh = await send<Data>("GET", path);
      if (mine !== newest.current) return;
      setPolled(({ data }) => ({ data, ...fresh }));
      if (!document.hidden) timer = window.setTimeout(poll, everyMs);
    }
    const listening = new AbortController();
    for (const event of [CHANGED, "visibilitychange"])
      document.addEventListener(event, poll, { signal: listening.signal });
    poll();
    return () => {
      newest.current++;
      clearTimeout(timer);
      listening.abort();
    };
  }, [path, everyMs]);
  return polled;
}

/** Asks once, and again when the path or the `version` changes. */
export function useFetched<Data>(path: string, version: string): Polled<Data> {
  const [fetched, setFetched] = useState<Polled<Data>>({});
  useEffect(() => {
    let isWanted = true;
    send<Data>("GET", path).then((fresh) => isWanted && setFetched(fresh));
    return () => {
      isWanted = false;
    };
  }, [path, version]);
  return fetched;
}

export type Act = (method: "POST" | "DELETE", path: string, body?: object) => Promise<void>;

/** Gives a way to change something, after which every view asks again at once, and the last attempt's error. */
export function useAction(): [Act, string | undefined] {
  const [error, setError] = useState<string>();
  const act: Act = async (method, path, body) => {
    setError((await send(method, path, body)).error);
    document.dispatchEvent(new Event(CHANGED));
  };
  return [act, error];
}
