import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ImportExtension } from '../print/encode.js';
import { readTsconfig } from './aliases.js';
import { parseManifest } from './manifest.js';
import { isFile } from './sources.js';

/**
 * Node needs `./registry.js`, and most bundlers find `registry.ts` by that name. The one of Next.js does not, where
 * modules resolve as `bundler`, and no other spelling suits both. So such a project gets `./registry`.
 */
export function importExtensionOf(root: string): ImportExtension {
  const [manifest, tsconfig] = [join(root, 'package.json'), join(root, 'tsconfig.json')];
  if (!isFile(manifest) || !isFile(tsconfig)) return '.js';
  const { dependencies, devDependencies, peerDependencies } = parseManifest(readFileSync(manifest, 'utf8'));
  if (!('next' in { ...dependencies, ...devDependencies, ...peerDependencies })) return '.js';
  return readTsconfig(root)?.config.compilerOptions?.moduleResolution?.toLowerCase() === 'bundler' ? '' : '.js';
}
