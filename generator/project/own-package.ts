import { createRequire } from 'node:module';

export interface Manifest {
  readonly name?: string;
  readonly version?: string;
  readonly type?: string;
  readonly scripts?: Readonly<Record<string, string>>;
  readonly dependencies?: Readonly<Record<string, string>>;
  readonly devDependencies?: Readonly<Record<string, string>>;
}

/** The package.json of Atlas itself. */
export const ownPackage: Required<Manifest> = createRequire(import.meta.url)('atlas-spec/package.json');
