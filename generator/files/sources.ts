import { isUtf8 } from 'node:buffer';
import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Misuse, UserError } from '../../runtime/spec-entry.js';
import type { Diagnostic, SourceFile } from '../diagnostics/diagnostic.js';
import { notUtf8 } from '../diagnostics/rules/modules.js';

export const SPECS = 'specs';
export const YAML_FILE = /\.ya?ml$/i;
const LARGEST_FILE_MIB = 16;

/** Hidden files, what editors leave beside a file while it is open, and installed packages. */
export function isIgnored(name: string): boolean {
  return /^[.#~]|~$|^node_modules$/.test(name);
}

export function isFile(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    // `statSync` still throws when the path runs through a file, or through a loop of links.
    return false;
  }
}

/** The files under `specs/` whose names match, relative to the root and sorted. Links are followed. */
export function findSpecFiles(root: string, pattern: RegExp): string[] {
  const visited = new Set<string>();
  const search = (folder: string): string[] => {
    const real = realpathSync(join(root, folder));
    if (visited.has(real)) return [];
    visited.add(real);
    const names = readdirSync(real).filter((name) => !isIgnored(name));
    return names.sort().flatMap((name) => {
      const path = `${folder}/${name}`;
      if (statSync(join(real, name), { throwIfNoEntry: false })?.isDirectory()) return search(path);
      // A broken link stays in the list: skipping it would take its capability out of generated/.
      return pattern.test(name) ? [path] : [];
    });
  };
  requireSpecsFolder(root);
  return search(SPECS).sort();
}

export function requireSpecsFolder(root: string): void {
  if (statSync(join(root, SPECS), { throwIfNoEntry: false })?.isDirectory()) return;
  throw new Misuse(
    `there is no specs/ folder in ${root}`,
    "Run atlas in the project's root or name it with --cwd. To start a project, run `atlas init`.",
  );
}

/** Reads a project's files. One that has not changed is the same object as before, so later steps can cache by it. */
export class Sources {
  readonly #known = new Map<string, { readonly bytes: Buffer; readonly file: SourceFile }>();

  constructor(readonly root: string) {}

  read(path: string): SourceFile {
    const found = statSync(join(this.root, path), { throwIfNoEntry: false });
    if (!found?.isFile()) throw new UserError(`${path} does not lead to a file`, 'If it is a link, mend or remove it.');
    if (found.size > LARGEST_FILE_MIB * 2 ** 20) {
      throw new UserError(
        `${path} is too large to read: it is over ${LARGEST_FILE_MIB} MiB`,
        'Split it, or move it away.',
      );
    }
    const bytes = readFileSync(join(this.root, path));
    const known = this.#known.get(path);
    if (known?.bytes.equals(bytes)) return known.file;
    const file = { path, text: new TextDecoder().decode(bytes) };
    this.#known.set(path, { bytes, file });
    return file;
  }

  /** What is wrong with the encoding of a file that was read, if anything. */
  checkEncoding(file: SourceFile): Diagnostic[] {
    const known = this.#known.get(file.path);
    if (!known || isUtf8(known.bytes)) return [];
    const start = file.text.indexOf('\uFFFD');
    return [notUtf8.at({ file, start, end: start + 1 })];
  }
}
