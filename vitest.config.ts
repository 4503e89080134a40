import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // A worker mostly waits for its pi, so no core needs to be left for the runner.
    maxWorkers: "100%",
    projects: [
      // Most tests start the real pi, some of them several times.
      { test: { name: "main", include: ["__test__/*.test.ts"], testTimeout: 120_000, hookTimeout: 120_000 } },
      // These take hundreds of megabytes of memory or disk.
      { test: { name: "large", include: ["__test__/large/*.test.ts"], testTimeout: 120_000, hookTimeout: 120_000 } },
      // These need llama.cpp's server, which npm run test:llama installs.
      { test: { name: "llama", include: ["__test__/llama/*.test.ts"], testTimeout: 300_000, hookTimeout: 120_000 } },
      // These compile the crate.
      {
        test: {
          name: "install",
          include: ["__test__/install/*.test.ts"],
          testTimeout: 1_200_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
