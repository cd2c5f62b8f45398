import { relative, sep } from 'node:path';
import { isObject, messageOf, UserError } from '../../runtime/spec-entry.js';
import { type Manifest, ownFolder, ownPackage } from '../files/own-package.js';
import { withString } from './json-edit.js';

const SCRIPTS = {
  generate: 'atlas generate',
  dev: 'atlas dev',
  typecheck: 'tsc --noEmit',
  test: 'vitest run --exclude "dist/**"',
  demo: 'tsx specs/demo.ts',
};
const TOOLS = ['@types/node', 'tsx', 'typescript', 'vitest'];
/** What `npm init` puts where a test script belongs. */
const NO_TESTS = 'echo "Error: no test specified" && exit 1';

export type Script = keyof typeof SCRIPTS;

export interface ManifestEdit {
  readonly text: string;
  /** The name that each script has in this project. */
  readonly scripts: ReadonlyMap<Script, string>;
  readonly needsInstall: boolean;
  readonly becomesModule: boolean;
}

export function newManifest(folderName: string): string {
  const name =
    folderName
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join('-') ?? 'app';
  const fields = { name: name === ownPackage.name ? 'app' : name, private: true, type: 'module' };
  return `${JSON.stringify(fields, null, 2)}\n`;
}

/** Adds to the text of a package.json what it lacks. */
export function completeManifest(
  original: string,
  project: { root: string; hasCode: boolean; hasDemo: boolean },
): ManifestEdit {
  const manifest = parseManifest(original);
  let text = original;
  const set = (path: readonly string[], value: string): void => {
    text = withString(text, path, value);
  };

  // A project that npm has only just made has not chosen CommonJS, and has nothing that a change could break.
  const commands = Object.values(manifest.scripts ?? {});
  const isNpmDefault = commands.length === 0 ? manifest.type === undefined : commands.join() === NO_TESTS;
  const becomesModule = manifest.type !== 'module' && isNpmDefault && !project.hasCode;
  if (becomesModule) set(['type'], 'module');

  const scripts = new Map<Script, string>();
  for (const [script, command] of Object.entries(SCRIPTS) as [Script, string][]) {
    if (script === 'demo' && !project.hasDemo) continue;
    const isFree = (name: string): boolean => [undefined, NO_TESTS, command].includes(manifest.scripts?.[name]);
    const name = isFree(script) ? script : `atlas:${script}`;
    // Beside a test runner of the project's own, vitest runs only the generated tests.
    const line = name === 'atlas:test' ? 'vitest run --dir generated' : command;
    if (isFree(name)) set(['scripts', name], line);
    scripts.set(script, name);
  }

  const present = { ...manifest.dependencies, ...manifest.devDependencies };
  const ranges = { ...ownPackage.dependencies, ...ownPackage.devDependencies };
  const absent = [ownPackage.name, ...TOOLS].filter((name) => !present[name]);
  for (const name of absent) {
    // Atlas is in no registry, where a version range would fetch whatever else has its name.
    if (name === ownPackage.name)
      set(['dependencies', name], `file:${relative(project.root, ownFolder).replaceAll(sep, '/')}`);
    else set(['devDependencies', name], ranges[name] as string);
  }
  return { text, scripts, needsInstall: absent.length > 0, becomesModule };
}

function parseManifest(text: string): Manifest {
  try {
    const manifest: unknown = JSON.parse(text.replace(/^\uFEFF/, ''));
    if (isObject(manifest)) return manifest;
    throw new Error('it is not an object');
  } catch (error) {
    throw new UserError(
      `package.json cannot be read: ${messageOf(error)}`,
      'Mend it, then run init again. Nothing was changed.',
    );
  }
}
