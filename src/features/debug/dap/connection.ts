import { EventEmitter } from "node:events";
import type { DebugProtocol as Dap } from "@vscode/debugprotocol";
import { type Message, StreamMessageWriter } from "vscode-jsonrpc/node";
import { formatDuration, race, ToolError } from "../../../core/index.js";
import { BoundedReader } from "../../code/index.js";
import type { AdapterProgram } from "./program.js";

export const REQUEST_MS = 15_000;

export interface Patience {
  signal?: AbortSignal;
  timeoutMs?: number;
}

export interface DapConnection {
  request<R extends Dap.Response>(command: string, args: object, patience?: Patience): Promise<NonNullable<R["body"]>>;
  on<E extends Dap.Event>(event: string, listener: (body: NonNullable<E["body"]>) => void): void;
}

/** The Debug Adapter Protocol's requests and events. Its framing is that of JSON-RPC; its messages are not. */
export async function connect(name: string, program: AdapterProgram, signal: AbortSignal): Promise<DapConnection> {
  const { input, output } = await program.streams(signal);
  let fault = "";
  const reader = new BoundedReader(input, (reason) => {
    fault = ` ${reason}.`;
    void program.end();
  });
  const writer = new StreamMessageWriter(output);
  const waiting = new Map<number, (response: Dap.Response) => void>();
  const events = new EventEmitter();
  let lastSeq = 0;

  function send(message: object): number {
    const seq = ++lastSeq;
    // An adapter that is gone is noticed by its exit.
    writer.write({ seq, ...message } as unknown as Message).catch(() => {});
    return seq;
  }

  /** An adapter's own requests, `runInTerminal` above all, would start programs past the gate and the sandbox. */
  function refuse({ seq, command }: Dap.Request): void {
    send({ type: "response", request_seq: seq, command, success: false, message: `Handloom refuses ${command}` });
  }

  reader.listen((received) => {
    const message = received as unknown as Dap.Response & Dap.Event;
    if (message.type === "response") waiting.get(message.request_seq)?.(message);
    else if (message.type === "event") events.emit(`event ${message.event}`, message.body ?? {});
    else refuse(message);
  });

  return {
    async request(command, args, { signal, timeoutMs = REQUEST_MS } = {}) {
      signal?.throwIfAborted();
      const seq = send({ type: "request", command, arguments: args });
      const answer = new Promise<Dap.Response>((resolve) => waiting.set(seq, resolve));
      const response = await race(answer, { late: timeoutMs, cancelled: signal, ended: program.ended });
      waiting.delete(seq);
      if (response === "cancelled") throw signal?.reason;
      if (response === "ended") throw new ToolError(`${name} has ended.${fault}`);
      if (response === "late")
        throw new ToolError(`${name} did not answer ${command} in ${formatDuration(timeoutMs)}.`);
      if (!response.success) throw new ToolError(`${name} says: ${faultOf(response)}`);
      return response.body ?? {};
    },
    on: (event, listener) => void events.on(`event ${event}`, listener),
  };
}

function faultOf({ body, message, command }: Dap.Response): string {
  const { format, variables }: Partial<Dap.Message> = body?.error ?? {};
  const detailed = format?.replace(/\{(\w+)\}/g, (whole, key) => variables?.[key] ?? whole);
  return (detailed || message || `${command} failed`).trim();
}
