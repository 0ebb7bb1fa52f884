import { randomBytes } from "node:crypto";
import { PhotonImage } from "@cf-wasm/photon/node";
import { imageDimensionsFromData } from "image-dimensions";
import { expect, test } from "vitest";
import { turnOf } from "../../test/support/agent.js";
import { FORMATS } from "../../test/support/formats.js";
import { workspace } from "../../test/support/toolbox.js";
import { vendor } from "../../test/support/wire.js";
import { openSession } from "../runtime/session.js";
import { fitImages } from "./images.js";

const png = (width, height, fill = (size) => Buffer.alloc(size, 200)) =>
  Buffer.from(new PhotonImage(fill(width * height * 4), width, height).get_bytes());
const asImage = (bytes, mediaType = "image/png") => ({ mediaType, data: bytes.toString("base64") });
const fit = (...images) => fitImages({ role: "user", text: "Look.", images }, new AbortController().signal);

test("an image within the limits goes as it is, under its true type", async () => {
  const bytes = png(2000, 4);
  expect(await fit(asImage(bytes, "image/jpeg"))).toEqual({ role: "user", text: "Look.", images: [asImage(bytes)] });
});

test("a large one is scaled down, and the text says so", async () => {
  const { text, images } = await fit(asImage(png(4000, 100)));
  expect(text).toBe("Look.\n[The image of 4000×100 pixels is shown at 2000×50.]");
  expect(imageDimensionsFromData(Buffer.from(images[0].data, "base64"))).toEqual({
    width: 2000,
    height: 50,
    type: "png",
  });
});

test.each([
  ["is damaged", () => png(4000, 100).subarray(0, 60)],
  ["claims billions of pixels", () => png(8, 8).fill(0x7f, 17, 20).fill(0x7f, 21, 24)],
])("a large one that %s is left out, and the text says so", async (_, make) => {
  expect(await fit(asImage(make()))).toMatchObject({
    text: expect.stringContaining("could not be scaled down"),
    images: undefined,
  });
});

test("no image from a tool or a prompt has Anthropic refuse a request", async () => {
  const { anthropic } = FORMATS;
  const answer = anthropic.stream().filter((event) => !event.includes('"index":2'));
  const { origin, requests, refusals } = await vendor([anthropic.stream(), answer]);
  const images = [png(8, 9000), png(1200, 1000, randomBytes), ...Array(20).fill(png(8, 8))].map((bytes) =>
    asImage(bytes),
  );
  const tool = {
    name: "read",
    description: "",
    parameters: { type: "object" },
    clearance: "none",
    run: () => ({ ok: false, text: "Broke.", images }),
  };
  const { runtime } = await workspace({ backend: "anthropic", model: "m", baseUrl: origin, tools: [tool] });
  const { end } = await turnOf(await openSession(runtime), "Go.", { images: [asImage(png(2500, 8))] });
  expect([end.stop_reason, refusals, requests[1].raw.split('"type":"image"').length - 1]).toEqual(["done", [], 23]);
});
