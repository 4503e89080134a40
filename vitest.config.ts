import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["__test__/**/*.test.ts"],
    // Most tests start the real pi, some of them several times.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
