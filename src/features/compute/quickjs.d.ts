declare module "quickjs-wasi/quickjs.wasm" {
  const path: string;
  export default path;
}

/** Node has it, but its types leave it to the DOM's. */
declare namespace WebAssembly {
  class Module {
    constructor(bytes: Uint8Array);
  }
}
