// A task's `concurrency` holds across processes: an attempt claims one of so many numbered permits together with its task.
import type { Services } from '../services/services.js';
import { OWN } from '../stores/own-tables.js';
import { scan } from '../stores/scan.js';

/** A permit as it was found: absent, at version 0, or lapsed. */
export interface FreePermit {
  readonly key: string;
  readonly version: number;
}

/** Up to `most` of them. `claiming` are the keys that this process's attempts have, or are about to. */
export async function freePermits(
  { store, clock }: Services,
  type: string,
  concurrency: number,
  claiming: ReadonlySet<string>,
  most: number,
): Promise<FreePermit[]> {
  const prefix = `${type}/`;
  const taken = new Set([...claiming].filter((key) => key.startsWith(prefix)));
  const versions = new Map<string, number>();
  for await (const rows of scan(store, OWN.permits, { where: { field: 'type', is: 'eq', value: type } })) {
    for (const { key, version, value } of rows) {
      if (value.dueAt > clock()) taken.add(key);
      else versions.set(key, version);
    }
  }
  const free: FreePermit[] = [];
  // Permits beyond a limit that was lowered count as taken too, for as long as their attempts run.
  for (let number = 0; free.length < Math.min(most, concurrency - taken.size); number++) {
    const key = prefix + number;
    if (!taken.has(key)) free.push({ key, version: versions.get(key) ?? 0 });
  }
  return free;
}
