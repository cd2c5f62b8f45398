import { relative, sep } from 'node:path';
import { type Node, type NodeOf, nameOf, parse } from '../check/modules/syntax.js';
import { ownFolder, ownPackage, parseManifest } from '../files/manifest.js';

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
  /** The one that `packageManager` names, or else npm. */
  readonly manager: string;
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
  const manager = /^(pnpm|yarn|bun)(@|$)/.exec(String(manifest.packageManager))?.[1] ?? 'npm';
  return { text, scripts, manager, needsInstall: absent.length > 0, becomesModule };
}

type ObjectNode = NodeOf<'ObjectExpression'>;

/** Sets one string in the text of a JSON object, and leaves every other character as it is. */
export function withString(json: string, path: readonly string[], value: string): string {
  const { nodes } = parse({ path: 'json.js', text: `(${json})` });
  const newline = json.includes('\r\n') ? '\r\n' : '\n';
  const indent = /^[ \t]+(?=")/m.exec(json)?.[0] ?? '  ';
  // Offsets count the opening parenthesis.
  const splice = (start: number, end: number, text: string): string =>
    json.slice(0, start - 1) + text + json.slice(end - 1);

  function setIn(object: ObjectNode, depth: number): string {
    const [key, ...rest] = path.slice(depth);
    const members = object.properties as NodeOf<'Property'>[];
    const existing: Node | undefined = members.findLast((member) => nameOf(member.key) === key)?.value;
    if (existing?.type === 'ObjectExpression' && rest.length > 0) return setIn(existing, depth + 1);

    const last = members.at(-1);
    const oneLine = last !== undefined && !json.slice(object.start, object.end - 1).includes('\n');
    const lineAt = (level: number): string => (oneLine ? ' ' : newline + indent.repeat(level));
    const nested = rest.reduceRight<unknown>((inner, name) => ({ [name]: inner }), value);
    const text = JSON.stringify(nested, null, oneLine ? '' : indent).replaceAll('\n', lineAt(depth + 1));
    if (existing) return splice(existing.start, existing.end, text);
    const member = `${lineAt(depth + 1)}${JSON.stringify(key)}: ${text}`;
    return last
      ? splice(last.end, last.end, `,${member}`)
      : splice(object.start, object.end, `{${member}${lineAt(depth)}}`);
  }

  return setIn(nodes.find(({ type }) => type === 'ObjectExpression') as ObjectNode, 0);
}
