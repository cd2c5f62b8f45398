// Makes the claims of a new unique entry for the records that exist, while others go on writing.
import type { Collection } from '../decide/catalog.js';
import { UnreadableStore } from '../decide/failure.js';
import type { Services } from '../services/services.js';
import { StoreFailed } from '../stores/errors.js';
import { OWN, type Rule } from '../stores/own-tables.js';
import { scan } from '../stores/scan.js';
import type { Stored } from '../stores/store.js';
import type { RecordTable } from '../stores/table.js';
import { splitKey } from '../stores/tenant-keys.js';
import { cached } from '../support/objects.js';
import { transact } from '../transaction/transact.js';
import type { Transaction } from '../transaction/transaction.js';
import { MOST_NAMED, refuseDuplicates } from './duplicates.js';
import { keyOfRecord } from './records.js';

const AT_ONCE = 1000;

/** The records of an own table whose keys start with `prefix`. */
export async function* startingWith<Value>(
  { store }: Services,
  table: RecordTable<Value>,
  prefix: string,
): AsyncGenerator<readonly Stored<Value>[]> {
  for await (const rows of scan(store, table, { after: [prefix], limit: AT_ONCE })) {
    const matching = rows.filter(({ key }) => key.startsWith(prefix));
    if (matching.length > 0) yield matching;
    if (matching.length < rows.length) return;
  }
}

export class ClaimBuilder {
  /** By the record that has a value: the others that have it too. */
  private readonly duplicates = new Map<string, Set<string>>();
  private found = 0;

  constructor(
    private readonly services: Services,
    private readonly collection: Collection,
    private readonly rule: Rule,
  ) {}

  async claimAll(onProgress: (done: number) => void): Promise<void> {
    let done = 0;
    for await (const rows of scan(this.services.store, this.collection.table, { limit: AT_ONCE })) {
      await this.commit((transaction) => this.claim(transaction, rows));
      done += rows.length;
      onProgress(done);
      if (this.found >= MOST_NAMED) break;
    }
    refuseDuplicates(this.collection, this.rule, this.duplicates);
  }

  /** Claims for the records that were written meanwhile. No writer adds a note any more. */
  async claimNoted(): Promise<void> {
    const { services, collection, rule } = this;
    for await (const notes of startingWith(services, OWN.claims, `${rule.id}/~`)) {
      for (let left = notes; left.length > 0; ) {
        const loaded = await services.store.load(
          left.map(({ value }) => ({ table: collection.table, key: value.key })),
        );
        await this.commit((transaction) =>
          this.claim(
            transaction,
            loaded.filter((stored) => stored !== null && stored !== undefined),
          ),
        );
        left = left.filter((_, at) => loaded[at] === null);
      }
      refuseDuplicates(this.collection, this.rule, this.duplicates);
      await transact(services, async (transaction) => {
        for (const { key } of notes) transaction.set(OWN.claims, key, undefined);
      });
    }
  }

  private async commit(work: (transaction: Transaction) => Promise<(readonly [string, string])[]>): Promise<void> {
    const { services, collection } = this;
    if (services.stopping.aborted)
      throw new StoreFailed(`the runtime stopped before the unique values of ${collection.lineage.name} were claimed`);
    for (const [holder, key] of await transact(services, work)) {
      cached(this.duplicates, holder, () => new Set()).add(key);
      this.found++;
    }
  }

  /** Gives each record whose value another has, with that other. */
  private async claim(transaction: Transaction, records: readonly Stored[]): Promise<(readonly [string, string])[]> {
    const { table } = this.collection;
    const wanted = records.flatMap((record) => {
      const claimKey = this.keyOf(record);
      return claimKey ? [{ key: record.key, claim: transaction.entry(OWN.claims, claimKey) }] : [];
    });
    while (wanted.filter(({ claim }) => !transaction.want(claim)).length > 0) await transaction.fetch();
    // Either record may have changed since it was seen, so where two meet, both are read again and checked.
    const stillHas = async (key: string, claimKey: string): Promise<boolean> => {
      await transaction.get(table, ...splitKey(table, key));
      return this.keyOf(transaction.entryAt({ table, key }).stored) === claimKey;
    };
    const duplicates: (readonly [string, string])[] = [];
    for (const { key, claim } of wanted) {
      const holder = claim.value?.key;
      if (holder === key || (holder !== undefined && !(await stillHas(key, claim.key)))) continue;
      if (holder === undefined || !(await stillHas(holder, claim.key))) transaction.set(OWN.claims, claim.key, { key });
      else if (duplicates.push([holder, key]) >= MOST_NAMED) break;
    }
    return duplicates;
  }

  private keyOf(record: Stored | undefined): string | undefined {
    const key = keyOfRecord(this.services, this.collection, this.rule, record);
    if (key !== null) return key;
    const what = `the record ${JSON.stringify(record?.key)} of ${this.collection.lineage.name}`;
    throw new UnreadableStore(
      `This code cannot read or upgrade ${what}, so its unique values are not known. Nothing was changed.`,
    );
  }
}
