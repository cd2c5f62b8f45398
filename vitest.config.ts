import { defineConfig } from 'vitest/config';

export default defineConfig({
  ssr: { resolve: { conditions: ['atlas-source'] } },
  test: {
    include: ['test/**/*.test.ts', 'generated/**/*.test.ts'],
    exclude: ['**/node_modules/**', 'test/cases/*/**'],
    globalSetup: ['test/support/global-setup.ts'],
    maxWorkers: '100%',
    // Generous, because they only end a hung test: no test measures speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
