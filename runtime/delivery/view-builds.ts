import { type Cursor, OWN } from '../stores/own-tables.js';
import type { Session } from '../stores/store.js';

/** The views that a reader caught up, by their cursor's key, each with the build that it then was. */
export type Builds = readonly { readonly cursor: string; readonly build: number }[];

export class ViewRebuilt extends Error {}

/** To be called after reading. A view that was emptied meanwhile has another build, and what was read is void. */
export async function assertWhole(session: Session, builds: Builds): Promise<void> {
  if (builds.length === 0) return;
  const keys = [...new Set(builds.map(({ cursor }) => cursor))];
  const stored = await session.load(keys.map((key) => ({ table: OWN.cursors, key })));
  const current = (cursor: string): number | undefined =>
    (stored[keys.indexOf(cursor)]?.value as Cursor | undefined)?.build;
  if (builds.some(({ cursor, build }) => current(cursor) !== build)) throw new ViewRebuilt();
}
