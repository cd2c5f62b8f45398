import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { isObject, messageOf, UserError } from '../../runtime/spec-entry.js';

export interface Manifest {
  readonly name?: string;
  readonly version?: string;
  readonly type?: string;
  readonly packageManager?: string;
  readonly imports?: Readonly<Record<string, unknown>>;
  readonly scripts?: Readonly<Record<string, string>>;
  readonly dependencies?: Readonly<Record<string, string>>;
  readonly devDependencies?: Readonly<Record<string, string>>;
  readonly peerDependencies?: Readonly<Record<string, string>>;
}

const require = createRequire(import.meta.url);
const manifestPath = require.resolve('atlas-spec/package.json');

/** The package.json of Atlas itself, and the folder that holds it. */
export const ownPackage: Required<Manifest> = require(manifestPath);
export const ownFolder: string = dirname(manifestPath);

export function parseManifest(text: string): Manifest {
  try {
    const manifest: unknown = JSON.parse(text.replace(/^\uFEFF/, ''));
    if (isObject(manifest)) return manifest;
    throw new Error('it is not an object');
  } catch (error) {
    throw new UserError(
      `package.json cannot be read: ${messageOf(error)}`,
      'Mend it, then run the command again. Nothing was changed.',
    );
  }
}
