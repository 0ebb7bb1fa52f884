// In the bundle, `import()` of a CommonJS package gives only `default`. An `import()` of this file gives the names.
export { HttpProxyAgent } from "http-proxy-agent";
export { HttpsProxyAgent } from "https-proxy-agent";
