// Finds the contracts to compare against: in a folder, or committed at a git ref.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CONTRACT_FILE } from '../contract/contract.js';
import type { SourceFile } from '../diagnostics/diagnostic.js';
import { Misuse } from '../project/errors.js';
import { ACCEPTANCE_FILE } from './acceptance.js';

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

/** Of a project's root or of its `generated/` folder, whatever that is called now. */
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

interface GitResult {
  readonly ok: boolean;
  readonly output: Buffer;
  readonly complaint: string;
}

function git(root: string, parameters: readonly string[], input?: string): GitResult {
  const { status, stdout, stderr, error } = spawnSync('git', parameters, { cwd: root, input, maxBuffer: Infinity });
  return {
    ok: status === 0,
    output: stdout,
    complaint: error ? `git did not run: ${error.message}` : `${stderr}`.trim(),
  };
}

function outputOf({ ok, output, complaint }: GitResult): Buffer {
  if (!ok) throw new Misuse(`the committed contracts cannot be read: ${complaint}`);
  return output;
}

function commitOf(root: string, ref: string): string | undefined {
  const { ok, output } = git(root, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);
  return ok ? `${output}`.trim() : undefined;
}

/** In one process, since starting git costs more than reading a file. */
function readBlobs(root: string, hashes: readonly string[]): string[] {
  const output = outputOf(git(root, ['cat-file', '--batch'], hashes.map((hash) => `${hash}\n`).join('')));
  let end = -1;
  return hashes.map(() => {
    const start = output.indexOf('\n', end + 1) + 1;
    end = start + Number(output.toString('utf8', end + 1, start).split(' ')[2]);
    return output.toString('utf8', start, end);
  });
}

function atCommit(root: string, name: string, commit: string): Baseline {
  // Paths are relative to the working directory, so a project may lie anywhere in its repository.
  const listing = outputOf(git(root, ['ls-tree', '-r', '-z', commit, '--', 'generated', 'specs', ACCEPTANCE_FILE]));
  const entries = Array.from(`${listing}`.matchAll(/\d+ blob (\w+)\t([^\0]*)\0/g), ([, hash = '', path = '']) => ({
    hash,
    path,
  }));
  const isContract = (path: string): boolean => path === `generated/${path.split('/')[1]}/${CONTRACT_FILE}`;
  const wanted = entries.filter(({ path }) => isContract(path));
  if (wanted.length === 0 && entries.some(({ path }) => /^specs\/.*\.decide\.ts$/.test(path))) {
    throw new Misuse(
      `${name} has specs, but no generated/*/${CONTRACT_FILE} to compare with`,
      'Commit generated/, and see that .gitignore does not list it.',
    );
  }
  const acceptance = entries.filter(({ path }) => path === ACCEPTANCE_FILE);
  const texts = readBlobs(
    root,
    [...wanted, ...acceptance].map(({ hash }) => hash),
  );
  const contracts = wanted.map(({ path }, at) => ({ path: `${name}:${path}`, text: texts[at] ?? '' }));
  return { name, contracts, accepted: texts[wanted.length] ?? '' };
}

function notFound(root: string, against: string | undefined): Misuse {
  if (against !== undefined && isFolder(resolve(root, against))) {
    return new Misuse(
      `the folder ${against} holds no ${CONTRACT_FILE}`,
      "Name a project's root or its generated/ folder, after `atlas generate` has run there.",
    );
  }
  const repository = git(root, ['rev-parse', '--git-dir']);
  if (!repository.ok) {
    const what =
      against === undefined
        ? 'there is no HEAD to compare with'
        : `${against} is not a folder, and cannot be a git ref`;
    return new Misuse(`${what}: ${repository.complaint}`, `Run this in a git repository. ${USE_A_FOLDER}`);
  }
  if ((against ?? 'HEAD') === 'HEAD') {
    return new Misuse('this repository has no commits yet', `Commit generated/ first. ${USE_A_FOLDER}`);
  }
  return new Misuse(
    `${against} is neither a folder nor a commit, branch or tag of this repository`,
    'Check its spelling. A shallow clone, as CI makes, has to fetch it first.',
  );
}

export function findBaseline(root: string, against?: string): Baseline {
  if (against === '' || against?.startsWith('-')) {
    throw new Misuse(`--against needs a git ref or a folder, but got "${against}"`, 'For a folder, start with ./');
  }
  const name = against ?? 'HEAD';
  const folder = against === undefined ? undefined : inFolder(root, against);
  const commit = commitOf(root, name);
  if (folder && commit) {
    throw new Misuse(
      `${name} is both a folder and a git ref`,
      `Write ./${name} for the folder, or ${name}~0 for the ref.`,
    );
  }
  const baseline = commit ? atCommit(root, name, commit) : folder;
  if (!baseline) throw notFound(root, against);
  return baseline;
}
