import { readFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { createPathsMatcher, parseTsconfig, type TsConfigResult } from 'get-tsconfig';
import { isObject, messageOf, UserError } from '../../runtime/spec-entry.js';
import { parseManifest } from './manifest.js';
import { isFile } from './sources.js';

/** The paths, relative to the root and best first, that an import which is not relative may stand for. */
export type Aliases = (specifier: string) => string[];

/** The files that say what an alias means. */
export const ALIAS_FILES: readonly string[] = ['tsconfig.json', 'package.json'];

export function readTsconfig(root: string): TsConfigResult | undefined {
  const path = resolve(root, 'tsconfig.json');
  try {
    return isFile(path) ? { path, config: parseTsconfig(path) } : undefined;
  } catch (error) {
    throw new UserError(
      `tsconfig.json cannot be read: ${messageOf(error)}`,
      'Mend it, or install the package that it extends. Nothing was changed.',
    );
  }
}

/** Reads `paths` and `baseUrl` from tsconfig.json, and `imports` from package.json. */
export function aliasesOf(root: string): Aliases {
  const tsconfig = readTsconfig(root);
  const matcher = tsconfig && createPathsMatcher(tsconfig);
  return (specifier) => {
    const paths = [...(matcher?.(specifier) ?? []), ...(specifier.startsWith('#') ? subpaths(root, specifier) : [])];
    return paths.map((path) => relative(root, resolve(root, path)).replaceAll('\\', '/'));
  };
}

function subpaths(root: string, specifier: string): string[] {
  const path = join(root, 'package.json');
  const { imports = {} } = isFile(path) ? parseManifest(readFileSync(path, 'utf8')) : {};
  if (Object.hasOwn(imports, specifier)) return targetsOf(imports[specifier]);
  // As in Node, the pattern with the longest start wins.
  const patterns = Object.keys(imports).sort((a, b) => b.indexOf('*') - a.indexOf('*') || b.length - a.length);
  for (const pattern of patterns) {
    const [start = '', end] = pattern.split('*');
    if (end === undefined || !specifier.startsWith(start) || !specifier.endsWith(end)) continue;
    const rest = specifier.slice(start.length, specifier.length - end.length);
    return targetsOf(imports[pattern]).map((target) => target.split('*').join(rest));
  }
  return [];
}

function targetsOf(target: unknown): string[] {
  if (typeof target === 'string') return target.startsWith('./') ? [target] : [];
  if (Array.isArray(target)) return target.flatMap(targetsOf);
  const conditions = isObject(target) ? Object.entries(target) : [];
  return conditions.flatMap(([name, inner]) => (/^(node|import|default)$/.test(name) ? targetsOf(inner) : []));
}
