// PDFium, the reader in Chromium, as WebAssembly. It can reach no file but the one that it is handed.
import { readFileSync } from "node:fs";
import { init, type WrappedPdfiumModule } from "@embedpdf/pdfium";
import wasmPath from "@embedpdf/pdfium/pdfium.wasm?url";
import { ToolError } from "../../../../core/index.js";
import { openBytes } from "../../../../host/files/bytes.js";
import type { Source } from "../../../../host/files/lines.js";

const [SCRATCH_BYTES, KEY_BYTES] = [65_536, 64];
const [WRONG_PASSWORD, UNKNOWN_ENCRYPTION] = [4, 5];

export interface Pdfium {
  /** Its C functions. They take and give numbers, which may be addresses in its memory. */
  api: Omit<WrappedPdfiumModule, "pdfium">;
  /** The address of some memory for a call's results. */
  out: number;
  float(index: number): number;
  double(index: number): number;
  integer(index: number): number;
  /** What a call writes to the address and size that it is given, where it returns the length with a final NUL. */
  text(call: (address: number, size: number) => number, encoding: "latin1" | "utf16le"): string;
  /** A key of a dictionary as an argument, which the types call a string. It lasts until the next. */
  key(name: string): string;
}

export interface OpenPdf {
  engine: Pdfium;
  handle: number;
  close(): void;
}

type Memory = { HEAPU8: Uint8Array; HEAP32: Int32Array; HEAPF32: Float32Array; HEAPF64: Float64Array };

let kept: WrappedPdfiumModule | undefined;

async function load(): Promise<WrappedPdfiumModule> {
  // In the bundle the path is relative to it, and in a test to the project.
  const wasmBinary = readFileSync(wasmPath.startsWith(".") ? new URL(wasmPath, import.meta.url) : `.${wasmPath}`);
  const wrapped = await init({ wasmBinary: wasmBinary.buffer as ArrayBuffer });
  wrapped.PDFiumExt_Init();
  return wrapped;
}

/** After a crash its memory cannot be trusted. */
export function discardEngine(): void {
  kept = undefined;
}

/** Reads only the file's index. PDFium asks for the bytes of a page when that is loaded. */
export async function openDocument(source: Source, password = ""): Promise<OpenPdf> {
  kept ??= await load();
  const { pdfium } = kept;
  const memory = pdfium as unknown as Memory;
  const { malloc, free } = pdfium.wasmExports;
  const file = openBytes(source);
  const readBlock = (_: number, position: number, address: number, size: number): number =>
    Number(file.read(memory.HEAPU8.subarray(address, address + size), position) === size);
  const [access, out, callback] = [
    malloc(12),
    malloc(SCRATCH_BYTES + KEY_BYTES),
    pdfium.addFunction(readBlock, "iiiii"),
  ];
  memory.HEAP32.set([source.size, callback, 0], access / 4);
  const handle = kept.FPDF_LoadCustomDocument(access, password);

  const engine: Pdfium = {
    // The wrappers check each call's arguments, which takes longer than most calls do.
    api: pdfium.wasmExports as unknown as Pdfium["api"],
    out,
    float: (index) => memory.HEAPF32[out / 4 + index] ?? 0,
    double: (index) => memory.HEAPF64[out / 8 + index] ?? 0,
    integer: (index) => memory.HEAP32[out / 4 + index] ?? 0,
    key(name) {
      pdfium.stringToUTF8(name, out + SCRATCH_BYTES, KEY_BYTES);
      return (out + SCRATCH_BYTES) as unknown as string;
    },
    text(call, encoding) {
      const length = call(out, SCRATCH_BYTES);
      const address = length > SCRATCH_BYTES ? malloc(length) : out;
      if (address !== out) call(address, length);
      const text = Buffer.from(memory.HEAPU8.buffer, address, length).toString(encoding).slice(0, -1);
      if (address !== out) free(address);
      return text;
    },
  };
  function close(): void {
    file.close();
    if (!kept) return;
    engine.api.FPDF_CloseDocument(handle);
    pdfium.removeFunction(callback);
    for (const address of [access, out]) free(address);
  }
  if (handle) return { engine, handle, close };

  const error = engine.api.FPDF_GetLastError();
  close();
  if (error === UNKNOWN_ENCRYPTION)
    throw new ToolError("It is encrypted, with no password. Ask for a copy that is not.");
  if (error !== WRONG_PASSWORD) throw new Error("its structure is not that of a PDF");
  throw new ToolError(
    `It is encrypted${password ? ", and that password is wrong" : ""}. Give load_document its password.`,
  );
}
