import type { Rule } from '../stores/own-tables.js';
import type { Store } from '../stores/store.js';
import type { RecordTable } from '../stores/table.js';
import { coalesce } from '../support/waiting.js';

export interface TableRules {
  readonly text: string;
  readonly rules: readonly Rule[];
}

export function parseRules(text: string): Rule[] {
  return text ? JSON.parse(text) : [];
}

/** The rules of collections, as this process last saw them. A commit that goes by older ones fails, and they are read again. */
export class KnownRules {
  /** By table, for those that have any. It is replaced and never changed, so a transaction can keep the one that it went by. */
  byTable: ReadonlyMap<string, TableRules> = new Map();
  /** The ids of rules that were seen to be broken, and so need not be kept. */
  readonly broken = new Set<string>();
  readonly reload: () => Promise<void>;

  constructor(store: Store, tables: readonly RecordTable[]) {
    this.reload = coalesce(async () => {
      const texts = await store.rulesOf(tables);
      const found = texts.map((text, at) => [tables[at]?.name as string, { text, rules: parseRules(text) }] as const);
      this.byTable = new Map(found.filter(([, { text }]) => text));
    });
  }
}
