import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const MINUTE = 60_000;

function project(name: string, include: string, timeout: number, exclude: string[] = []) {
  return {
    test: {
      name,
      include: [include],
      exclude,
      setupFiles: ["test/support/seed.ts"],
      testTimeout: timeout,
      hookTimeout: timeout,
      // Concurrent tests wait for a cluster, not for a core.
      maxConcurrency: 20,
      // Loading the source again for each file takes a fifth of the run. So `vi.mock` cannot be used: spy, and restore.
      isolate: false,
      // Import CommonJS packages as Node does, so that tests see what the build sees.
      deps: { interopDefault: false },
    },
  };
}

export default defineConfig({
  test: {
    // The default leaves one core free, which is half of a small machine.
    maxWorkers: availableParallelism(),
    projects: [
      project("unit", "test/**/*.test.ts", MINUTE, ["test/cluster/**", "test/release/**"]),
      project("cluster", "test/cluster/*.test.ts", 5 * MINUTE),
      project("release", "test/release/*.test.ts", 5 * MINUTE),
    ],
  },
});
