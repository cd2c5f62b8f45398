import type { TestProject } from 'vitest/node';
import { findBinaries, startCluster } from './cluster.js';

declare module 'vitest' {
  interface ProvidedContext {
    postgresUrl: string | null;
  }
}

export default async function setUp(project: TestProject) {
  if (!findBinaries()) {
    const missing = 'No PostgreSQL binaries were found (install PostgreSQL 15 or later, or set PG_BIN)';
    if (process.env.CI) throw new Error(`${missing}, and under CI no test may be skipped.`);
    project.provide('postgresUrl', null);
    return () =>
      console.warn(
        `${missing}.\nSKIPPED: every test on a real server: the conformance suite on postgres(), and the races, ` +
          'crashes and releases in test/faults/. The same SQL still ran on the embedded database.',
      );
  }
  const cluster = await startCluster({ fsync: 'off', max_connections: '300' });
  project.provide('postgresUrl', cluster.url);
  return cluster.destroy;
}
