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
  expect: { poll: { timeout: 120_000, interval: 200 } },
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
          include: [
            "{protocol,client,node-common,tunnels,server-bundle,orchestrator,desktop,cli,scripts}/**/*.test.{ts,tsx}",
          ],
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
          exclude: ["test/agents/real/**", "test/isolation/**"],
        },
      },
      {
        plugins,
        test: {
          ...endToEnd,
          name: "isolation",
          include: ["test/isolation/**/*.test.ts"],
          // These hold a terminal to answering within a second, so no other test may take the processors meanwhile.
          sequence: { groupOrder: 1 },
          maxWorkers: 1,
        },
      },
      { plugins, test: { ...endToEnd, name: "agents", include: ["test/agents/real/**/*.test.ts"] } },
    ],
  },
});
