import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refused } from '../errors.js';

// The start time tells this process from an earlier one with the same id, as after a container's restart.
const CLAIM = `${process.pid}-${Math.round(performance.timeOrigin)}`;

function isAlive(claim: string): boolean {
  const pid = Number.parseInt(claim, 10);
  if (!(pid > 0) || pid === process.pid) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/**
 * Two PGlites on one directory both succeed, and one's data is lost. Each process leaves a claim and only then
 * looks for others', so two can never both win, and a dead process's claim is simply removed.
 */
export function lockDirectory(directory: string): () => void {
  const claims = join(directory, 'claims');
  const mine = join(claims, CLAIM);
  const refuse = (holder: string): Refused =>
    new Refused(
      `The embedded database in ${directory} is open in ${holder}. It serves one process at a time: ` +
        'stop the other one, or use PostgreSQL.',
    );
  mkdirSync(claims, { recursive: true });
  if (readdirSync(claims).includes(CLAIM)) throw refuse('another store of this process');
  writeFileSync(mine, '');
  const release = (): void => rmSync(mine, { force: true });
  for (const claim of readdirSync(claims).filter((name) => name !== CLAIM)) {
    if (isAlive(claim)) {
      release();
      throw refuse(`process ${Number.parseInt(claim, 10)} (see ${join(claims, claim)})`);
    }
    rmSync(join(claims, claim), { force: true });
  }
  return release;
}
