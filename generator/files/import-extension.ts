import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseTsconfig } from 'get-tsconfig';
import { messageOf, UserError } from '../../runtime/spec-entry.js';
import type { ImportExtension } from '../print/encode.js';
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
  try {
    return parseTsconfig(tsconfig).compilerOptions?.moduleResolution?.toLowerCase() === 'bundler' ? '' : '.js';
  } catch (error) {
    throw new UserError(
      `tsconfig.json cannot be read: ${messageOf(error)}`,
      'Mend it, or install the package that it extends. Nothing was changed.',
    );
  }
}
