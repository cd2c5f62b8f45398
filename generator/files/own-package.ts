import { createRequire } from 'node:module';
import { dirname } from 'node:path';

export interface Manifest {
  readonly name?: string;
  readonly version?: string;
  readonly type?: string;
  readonly scripts?: Readonly<Record<string, string>>;
  readonly dependencies?: Readonly<Record<string, string>>;
  readonly devDependencies?: Readonly<Record<string, string>>;
}

const require = createRequire(import.meta.url);
const manifestPath = require.resolve('atlas-spec/package.json');

/** The package.json of Atlas itself, and the folder that holds it. */
export const ownPackage: Required<Manifest> = require(manifestPath);
export const ownFolder: string = dirname(manifestPath);
