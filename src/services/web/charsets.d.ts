declare module "html-encoding-sniffer" {
  export default function sniffEncoding(
    bytes: Uint8Array,
    options: { transportLayerEncodingLabel?: string; defaultEncoding: string },
  ): string;
}

declare module "whatwg-encoding" {
  export function decode(bytes: Uint8Array, encoding: string): string;
}
