// The clouds' own libraries read `process.env` and start programs such as `az`, so they get a process of their own.
import { serve } from "../../host/processes/workers/serve.js";

export interface SignIns {
  /** From the profile, where no variable names one. */
  region: { region?: string };
  bedrock: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
  vertex: { token: string; project?: string; quotaProject?: string };
  azure: { token: string };
}

const SOURCES: { [Kind in keyof SignIns]: () => Promise<SignIns[Kind] & { expiresAt?: number }> } = {
  async region() {
    const { loadConfig, NODE_REGION_CONFIG_FILE_OPTIONS } = await import("@smithy/core/config");
    const selectors = { environmentVariableSelector: () => undefined, default: "" };
    const read = loadConfig(
      { ...selectors, configFileSelector: ({ region }) => region },
      NODE_REGION_CONFIG_FILE_OPTIONS,
    );
    return { region: await read() };
  },

  async bedrock() {
    const { defaultProvider } = await import("@aws-sdk/credential-provider-node");
    const { accessKeyId, secretAccessKey, sessionToken, expiration } = await defaultProvider()();
    return { accessKeyId, secretAccessKey, sessionToken, expiresAt: expiration?.getTime() };
  },

  async vertex() {
    const { GoogleAuth } = (await import("google-auth-library")).default;
    const auth = new GoogleAuth({ scopes: "https://www.googleapis.com/auth/cloud-platform" });
    const client = await auth.getClient();
    const { token } = await client.getAccessToken();
    if (!token) throw new Error("Google gave no access token");
    const project = await auth.getProjectId().catch(() => undefined);
    return {
      token,
      project,
      quotaProject: client.quotaProjectId,
      expiresAt: client.credentials.expiry_date ?? undefined,
    };
  },

  async azure() {
    const { DefaultAzureCredential } = await import("@azure/identity");
    const scope = "https://cognitiveservices.azure.com/.default";
    const { token, expiresOnTimestamp } = await new DefaultAzureCredential().getToken(scope);
    return { token, expiresAt: expiresOnTimestamp };
  },
};

// A helper program must not run in a folder that the model can write.
process.chdir("/");
serve((kind: keyof SignIns) => SOURCES[kind]());
