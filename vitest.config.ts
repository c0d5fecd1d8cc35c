import { defineConfig } from "vitest/config";

const plugins = [
  {
    name: "shell-scripts-as-text",
    transform: (text: string, id: string) =>
      id.endsWith(".sh") ? `export default ${JSON.stringify(text)};` : undefined,
  },
];

const endToEnd = {
  globalSetup: "test/support/global-setup.ts",
  // Limits for a hang, not for speed: the first test to need an image also builds it.
  testTimeout: 300_000,
  hookTimeout: 600_000,
};

export default defineConfig({
  test: {
    maxWorkers: 2,
    teardownTimeout: 120_000,
    projects: [
      {
        plugins,
        test: {
          name: "unit",
          include: ["{protocol,tunnels,server-bundle,orchestrator,desktop,scripts}/**/*.test.{ts,tsx}"],
          testTimeout: 60_000,
          hookTimeout: 60_000,
          expect: { poll: { timeout: 30_000 } },
        },
      },
      {
        plugins,
        test: {
          ...endToEnd,
          name: "e2e",
          include: ["test/**/*.test.ts"],
          exclude: ["test/agents/real/**"],
          expect: { poll: { timeout: 120_000, interval: 200 } },
        },
      },
      { plugins, test: { ...endToEnd, name: "agents", include: ["test/agents/real/**/*.test.ts"] } },
    ],
  },
});
