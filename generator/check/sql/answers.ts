// Keeps the database's answers on disk, so that SQL which has not changed starts no database.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../../runtime/spec-entry.js';
import { ownPackage } from '../../files/manifest.js';

const FOLDER = '.atlas/cache';
const FILE = 'sql.json';

export class Answers {
  private kept: Map<string, unknown> | undefined;
  private isChanged = false;

  /** Without a root, they are kept in memory alone. */
  constructor(private readonly root: string | undefined) {}

  static keyOf(question: unknown): string {
    return sha256(JSON.stringify([ownPackage.version, question]));
  }

  async get<T>(key: string, ask: () => Promise<T>): Promise<T> {
    this.kept ??= this.load();
    if (!this.kept.has(key)) {
      this.kept.set(key, await ask());
      this.isChanged = true;
    }
    return this.kept.get(key) as T;
  }

  /** Drops the answers that are no longer wanted. */
  save(isWanted: (key: string) => boolean): void {
    if (!this.kept || !this.isChanged) return;
    this.isChanged = false;
    this.kept = new Map([...this.kept].filter(([key]) => isWanted(key)));
    if (this.root === undefined) return;
    const text = JSON.stringify([...this.kept]);
    try {
      mkdirSync(join(this.root, FOLDER), { recursive: true });
      writeFileSync(join(this.root, FOLDER, '.gitignore'), '*\n');
      writeFileSync(join(this.root, FOLDER, FILE), `${sha256(text)}\n${text}`);
    } catch {
      // A project that cannot be written to is still checked, only not as quickly.
    }
  }

  /** The digest tells a file that was cut short, or that two processes wrote at once. */
  private load(): Map<string, unknown> {
    try {
      const [digest, text = ''] =
        this.root === undefined ? [] : readFileSync(join(this.root, FOLDER, FILE), 'utf8').split('\n');
      return new Map(digest === sha256(text) ? JSON.parse(text) : []);
    } catch {
      return new Map();
    }
  }
}
