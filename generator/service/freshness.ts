import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { GENERATED } from '../project/output.js';
import { findSpecFiles, isFile, YAML_FILE } from '../project/sources.js';

export const STALE = 'generated/ is out of date, so the specs as they stand are not what runs. Run `atlas generate`.';

function lastChange(folder: string, paths: readonly string[]): number {
  const changed = (path: string): number => statSync(join(folder, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return paths.reduce((last, path) => Math.max(last, changed(path)), 0);
}

/** The specs are compiled and compared only when one was saved after the last generated file. */
export async function isStale(root: string): Promise<boolean> {
  const generated = join(root, GENERATED);
  if (!isFile(join(generated, 'registry.ts'))) return false;
  const outputs = readdirSync(generated, { recursive: true, encoding: 'utf8' });
  if (lastChange(root, findSpecFiles(root, YAML_FILE)) <= lastChange(generated, outputs)) return false;
  const { Project } = await import('../project/project.js');
  const { specs, changes } = new Project(root).compare();
  return !specs || changes.length > 0;
}
