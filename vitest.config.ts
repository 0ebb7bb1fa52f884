import { defineConfig } from "vitest/config";

const REAL = "test/real-models/*.test.ts";

export default defineConfig({
  // As in tsconfig.json: OpenWorkflow does not export its migrations.
  resolve: { alias: { "openworkflow/dist": `${import.meta.dirname}/node_modules/openworkflow/dist` } },
  test: {
    setupFiles: ["test/support/setup.ts"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { requireAssertions: true, poll: { timeout: 20_000 } },
    projects: [
      {
        extends: true,
        // The default leaves one core idle, which on two cores means one worker.
        test: { name: "scripted", include: ["{src,test}/**/*.test.ts"], exclude: [REAL], maxWorkers: "100%" },
      },
      {
        extends: true,
        // Last and alone: a model's threads spin while they wait, so sharing a core slows it many times over.
        test: { name: "real models", include: [REAL], maxWorkers: 1, sequence: { groupOrder: 1 } },
      },
    ],
  },
});
