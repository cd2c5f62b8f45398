import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Application } from '../../runtime/tools-entry.js';
import { GENERATED } from '../files/output.js';
import { findSpecFiles, isFile, SPECS, YAML_FILE } from '../files/sources.js';
import { Project } from './project.js';
import { loadRegistry } from './user-code.js';

const RUNS = /\/(registry|validators)\.ts$/;

/** A deployed project may leave its YAML behind, and then there is nothing to compare `generated/` with. */
function hasSpecs(root: string): boolean {
  return existsSync(join(root, SPECS)) && findSpecFiles(root, YAML_FILE).length > 0;
}

function isStale(root: string, project: Project): boolean {
  if (!isFile(join(root, GENERATED, 'registry.ts')) || !hasSpecs(root)) return false;
  // An image often leaves out tests, Markdown and dotfiles, none of which runs.
  return project.changes()?.some(({ path, state }) => state === 'stale' || RUNS.test(path)) ?? true;
}

/** A digest of the decide and tasks modules and the local files that they load. Undefined without valid specs. */
export function codeDigest(root: string, project: Project = new Project(root)): string | undefined {
  return hasSpecs(root) ? project.codeDigest() : undefined;
}

export function applicationAt(root: string): Application {
  const project = new Project(root);
  return {
    loadRegistry: () => loadRegistry(root),
    isStale: async () => isStale(root, project),
    codeDigest: () => codeDigest(root, project),
  };
}
