// Finds the contracts to compare against: in a folder, or committed at a git ref.

import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Misuse } from '../../runtime/spec-entry.js';
import { CONTRACT_FILE } from '../contract/contract.js';
import type { SourceFile } from '../diagnostics/diagnostic.js';
import { ACCEPTANCE_FILE } from './change.js';
import { type Environment, Git } from './git.js';

export interface Baseline {
  /** The ref or folder, as it was given. */
  readonly name: string;
  readonly contracts: readonly SourceFile[];
  /** What the file of accepted breaks held there. */
  readonly accepted: string;
}

const USE_A_FOLDER = 'Or compare with a copy of the project: `atlas diff --against <folder>`.';

export function textIfAny(path: string): string {
  return existsSync(path) ? readFileSync(path, 'utf8') : '';
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** `name` is a project's root, or a copy of its `generated/` folder under any name. */
function inFolder(root: string, name: string): Baseline | undefined {
  for (const folder of [join(name, 'generated'), name]) {
    if (!isFolder(resolve(root, folder))) continue;
    const paths = readdirSync(resolve(root, folder)).map((capability) => join(folder, capability, CONTRACT_FILE));
    const contracts = paths
      .filter((path) => existsSync(resolve(root, path)))
      .map((path) => ({ path, text: readFileSync(resolve(root, path), 'utf8') }));
    const accepted = textIfAny(resolve(root, folder, '..', ACCEPTANCE_FILE));
    if (contracts.length > 0) return { name, contracts, accepted };
  }
  return undefined;
}

function atCommit(git: Git, name: string, commit: string): Baseline {
  const entries = git.filesAt(commit, ['generated', 'specs', ACCEPTANCE_FILE]);
  const isContract = (path: string): boolean => path === `generated/${path.split('/')[1]}/${CONTRACT_FILE}`;
  const wanted = entries.filter(({ path }) => isContract(path));
  if (wanted.length === 0 && entries.some(({ path }) => /^specs\/.*\.decide\.ts$/.test(path))) {
    throw new Misuse(
      `${name} has specs, but no generated/*/${CONTRACT_FILE} to compare with`,
      'Commit generated/, and see that .gitignore does not list it.',
    );
  }
  const acceptance = entries.filter(({ path }) => path === ACCEPTANCE_FILE);
  const texts = git.read([...wanted, ...acceptance]);
  const contracts = wanted.map(({ path }, at) => ({ path: `${name}:${path}`, text: texts[at] ?? '' }));
  return { name, contracts, accepted: texts[wanted.length] ?? '' };
}

function notFound(git: Git, root: string, against: string | undefined): Misuse {
  if (against !== undefined && isFolder(resolve(root, against))) {
    return new Misuse(
      `the folder ${against} holds no ${CONTRACT_FILE}`,
      "Name a project's root or its generated/ folder, after `atlas generate` has run there.",
    );
  }
  const complaint = git.complaint();
  if (complaint !== undefined) {
    const what =
      against === undefined
        ? 'there is no HEAD to compare with'
        : `${against} is not a folder, and cannot be a git ref`;
    return new Misuse(`${what}: ${complaint}`, `Run this in a git repository. ${USE_A_FOLDER}`);
  }
  if ((against ?? 'HEAD') === 'HEAD') {
    return new Misuse('this repository has no commits yet', `Commit generated/ first. ${USE_A_FOLDER}`);
  }
  return new Misuse(
    `${against} is neither a folder nor a commit, branch or tag of this repository`,
    'Check its spelling. A shallow clone, as CI makes, has to fetch it first.',
  );
}

export function findBaseline(root: string, env: Environment, against?: string): Baseline {
  if (against === '' || against?.startsWith('-')) {
    throw new Misuse(`--against needs a git ref or a folder, but got "${against}"`, 'For a folder, start with ./');
  }
  const name = against ?? 'HEAD';
  const folder = against === undefined ? undefined : inFolder(root, against);
  const git = new Git(root, env);
  const commit = git.commitOf(name);
  if (folder && commit) {
    throw new Misuse(
      `${name} is both a folder and a git ref`,
      `Write ./${name} for the folder, or ${name}~0 for the ref.`,
    );
  }
  const baseline = commit ? atCommit(git, name, commit) : folder;
  if (!baseline) throw notFound(git, root, against);
  return baseline;
}
