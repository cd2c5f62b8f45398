import { spawnSync } from 'node:child_process';
import { Misuse } from '../../runtime/spec-entry.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Blob {
  readonly hash: string;
  /** Relative to the project's root, wherever that lies in the repository. */
  readonly path: string;
}

/** Reads commits of the repository that holds a project. It changes nothing. */
export class Git {
  constructor(
    private readonly root: string,
    private readonly env: Environment,
  ) {}

  /** Why git cannot be used here, if it cannot. */
  complaint(): string | undefined {
    const result = this.attempt(['rev-parse', '--git-dir']);
    return typeof result === 'string' ? result : undefined;
  }

  commitOf(ref: string): string | undefined {
    const result = this.attempt(['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);
    return typeof result === 'string' ? undefined : `${result}`.trim();
  }

  filesAt(commit: string, paths: readonly string[]): Blob[] {
    const listing = `${this.run(['ls-tree', '-r', '-z', commit, '--', ...paths])}`;
    return Array.from(listing.matchAll(/\d+ blob (\w+)\t([^\0]*)\0/g), ([, hash = '', path = '']) => ({ hash, path }));
  }

  /** Reads them all in one process, since starting git costs more than reading a file. */
  read(blobs: readonly Blob[]): string[] {
    const output = this.run(['cat-file', '--batch'], blobs.map(({ hash }) => `${hash}\n`).join(''));
    // Each answer is a line "<hash> blob <bytes>", then the bytes and a line break.
    let end = -1;
    return blobs.map(() => {
      const start = output.indexOf('\n', end + 1) + 1;
      end = start + Number(output.toString('utf8', end + 1, start).split(' ')[2]);
      return output.toString('utf8', start, end);
    });
  }

  private run(parameters: readonly string[], input?: string): Buffer {
    const result = this.attempt(parameters, input);
    if (typeof result === 'string') throw new Misuse(`the committed contracts cannot be read: ${result}`);
    return result;
  }

  /** Git's output, or its error message if it failed. */
  private attempt(parameters: readonly string[], input?: string): Buffer | string {
    // A hook sets GIT_DIR, with which git would take a project in a subfolder for the top of its repository.
    const env = { ...this.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined };
    const { status, stdout, stderr, error } = spawnSync('git', parameters, {
      cwd: this.root,
      env,
      input,
      maxBuffer: Infinity,
    });
    if (error) return `git did not run (${error.message})`;
    return status === 0 ? stdout : `${stderr}`.trim();
  }
}
