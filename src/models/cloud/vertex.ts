import { UsageError } from "../../core/index.js";
import { parseUrl } from "../endpoint.js";
import { type CloudModel, type CloudRoute, firstOf } from "./route.js";
import { signIn } from "./sign-in.js";

function hostOf(location: string): string {
  if (location === "global") return "aiplatform.googleapis.com";
  return ["us", "eu"].includes(location)
    ? `aiplatform.${location}.rep.googleapis.com`
    : `${location}-aiplatform.googleapis.com`;
}

export async function vertexRoute(model: CloudModel): Promise<CloudRoute> {
  const { name, given, format = /claude/i.test(name) ? "anthropic" : "google", settings, signal } = model;
  const location = firstOf(settings, "GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION") ?? "global";
  const credentials = signIn("vertex", settings);
  const named = firstOf(settings, "GOOGLE_CLOUD_PROJECT", "ANTHROPIC_VERTEX_PROJECT_ID");
  const project = named ?? (await credentials(signal).then((found) => found.project ?? found.quotaProject));
  if (!project) throw new UsageError("Vertex needs a project. Set GOOGLE_CLOUD_PROJECT.");

  const address = given?.href ?? firstOf(settings, "GOOGLE_VERTEX_BASE_URL") ?? `https://${hostOf(location)}`;
  const root = parseUrl(address, "vertex").href.replace(/(\/v1)?\/?$/, "");
  const place = `${root}/v1/projects/${project}/locations/${location}`;
  return {
    format,
    url: format === "anthropic" || format === "google" ? `${place}/publishers/${format}` : `${place}/endpoints/openapi`,
    hosting: {
      path: `/models/${name}:streamRawPredict`,
      fields: { anthropic_version: "vertex-2023-10-16", stream: true },
    },
    async authorize(request, renew) {
      const { token, quotaProject } = await credentials(request.signal, renew);
      return { authorization: `Bearer ${token}`, ...(quotaProject && { "x-goog-user-project": quotaProject }) };
    },
  };
}
