import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Application } from '../../runtime/tools-entry.js';
import { GENERATED } from '../files/output.js';
import { findSpecFiles, isFile, YAML_FILE } from '../files/sources.js';
import { loadRegistry } from './user-code.js';

function lastChange(folder: string, paths: readonly string[]): number {
  const changed = (path: string): number => statSync(join(folder, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return paths.reduce((last, path) => Math.max(last, changed(path)), 0);
}

/** The specs are compiled and compared only when one was saved after the last generated file. */
async function isStale(root: string): Promise<boolean> {
  const generated = join(root, GENERATED);
  if (!isFile(join(generated, 'registry.ts'))) return false;
  const outputs = readdirSync(generated, { recursive: true, encoding: 'utf8' });
  if (lastChange(root, findSpecFiles(root, YAML_FILE)) <= lastChange(generated, outputs)) return false;
  const { Project } = await import('./project.js');
  const { specs, changes } = new Project(root).compare();
  return !specs || changes.length > 0;
}

export function applicationAt(root: string): Application {
  return { loadRegistry: () => loadRegistry(root), isStale: () => isStale(root) };
}
