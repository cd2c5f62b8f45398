import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { run } from '../../generator/cli/program.js';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));

/** Arguments for `node` that start the command line as a process, from source. */
export const ATLAS_PROCESS = [
  '--conditions=atlas-source',
  '--import',
  join(CHECKOUT, 'node_modules/tsx/dist/loader.mjs'),
  join(CHECKOUT, 'generator/cli/main.ts'),
];

interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
  stdin?: string;
  tty?: boolean;
}

/** Starts a command line in this process. The environment is empty unless one is given. */
export function startAtlas(
  commandLine: string[],
  { cwd = CHECKOUT, env = {}, stdin = '', tty = false }: RunOptions = {},
) {
  const printed = { stdout: '', stderr: '', output: '' };
  const interruption = new AbortController();
  let wake = () => {};
  let seen = 0;
  let ended = false;
  const stream = (name: 'stdout' | 'stderr') => ({
    isTTY: tty,
    write(text: string, done?: () => void) {
      printed[name] += text;
      printed.output += text;
      wake();
      done?.();
    },
  });
  const finished = run(commandLine, {
    cwd,
    env,
    stdin: Readable.from([stdin]),
    stdout: stream('stdout'),
    stderr: stream('stderr'),
    interruption: () => interruption.signal,
  }).then((code) => {
    ended = true;
    wake();
    return { code, ...printed };
  });
  return {
    printed,
    finished,
    /** Waits for a match in what has been printed since the previous match. */
    async until(pattern: RegExp) {
      for (;;) {
        const match = pattern.exec(printed.output.slice(seen));
        if (match) {
          seen += match.index + match[0].length;
          return match;
        }
        if (ended) throw new Error(`atlas ended without printing ${pattern}:\n${printed.output}`);
        await new Promise<void>((resolve) => (wake = resolve));
      }
    },
    /** As Ctrl-C does. */
    stop() {
      interruption.abort();
      return finished;
    },
  };
}

export function runAtlas(commandLine: string[], options?: RunOptions) {
  return startAtlas(commandLine, options).finished;
}

type Files = Record<string, string | Uint8Array>;

/** A project in a temporary folder, where `atlas-spec` is this checkout. The caller removes it. */
export function createProject(files: Files = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'atlas-')));
  const root = join(home, 'project');
  // One level up, so that the project holds only its own files.
  mkdirSync(join(home, 'node_modules'));
  mkdirSync(root);
  writeFileSync(join(home, 'package.json'), '{ "type": "module" }\n');
  symlinkSync(CHECKOUT, join(home, 'node_modules/atlas-spec'));
  for (const name of ['@types', 'tsx', 'typescript', 'vitest']) {
    symlinkSync(join(CHECKOUT, 'node_modules', name), join(home, 'node_modules', name));
  }
  const project = {
    root,
    path: (path: string) => join(root, path),
    read: (path: string) => readFileSync(join(root, path), 'utf8'),
    write(more: Files) {
      for (const [path, content] of Object.entries(more)) {
        mkdirSync(dirname(join(root, path)), { recursive: true });
        writeFileSync(join(root, path), content);
      }
    },
    /** The paths of the files in a folder, at any depth, relative to the root. */
    list: (folder = '.') =>
      readdirSync(join(root, folder), { recursive: true, withFileTypes: true })
        .filter((entry) => !entry.isDirectory())
        .map((entry) => relative(root, join(entry.parentPath, entry.name)))
        .sort(),
    atlas: (...commandLine: string[]) => runAtlas(commandLine, { cwd: root }),
    remove: () => rmSync(home, { recursive: true, force: true }),
  };
  project.write(files);
  return project;
}

/** The same, removed when the current test ends. */
export function tempProject(files: Files = {}) {
  const project = createProject(files);
  onTestFinished(project.remove);
  return project;
}
