import { Conflict } from '../stores/errors.js';
import type { Commit, Message, RecordChange, Ref, RowChange, Session, Stored, Versions } from '../stores/store.js';
import type { RecordTable, Table } from '../stores/table.js';
import type { RecentRecords } from './recent-records.js';

/** One record or row, as this transaction found it and as it will leave it. */
export interface Entry extends Ref {
  load: 'no' | 'wanted' | 'done';
  stored: Stored | undefined;
  /** Whether the commit depends on `stored`. An entry that changes always does. */
  checked: boolean;
  /** Whether its owner has read `stored` whole, and so may overwrite it. */
  readable: boolean;
  action: 'write' | 'remove' | undefined;
  value: unknown;
}

/** Holds what was loaded and decided, until one commit checks and applies it all. */
export class Transaction {
  readonly entries: Entry[] = [];
  messages: Message[] = [];
  /** Whether some records came from `recent`, and so from no snapshot at all. */
  guessed = false;
  private readonly byTable = new Map<Table, Map<string, Entry>>();
  private wanted: Entry[] = [];
  private snapshots = 0;

  constructor(
    readonly session: Session,
    private readonly recent?: RecentRecords,
  ) {}

  get hasWanted(): boolean {
    return this.wanted.length > 0;
  }

  /** The records that the commit rests on. */
  get footprint(): (Entry & Ref<RecordTable>)[] {
    return this.entries.filter((entry): entry is Entry & Ref<RecordTable> => {
      return entry.table.kind === 'records' && (entry.checked || entry.action !== undefined);
    });
  }

  entry(table: Table, key: string): Entry {
    let entries = this.byTable.get(table);
    if (!entries) {
      entries = new Map();
      this.byTable.set(table, entries);
    }
    let entry = entries.get(key);
    if (!entry) {
      entry = {
        table,
        key,
        load: 'no',
        stored: undefined,
        checked: false,
        readable: false,
        action: undefined,
        value: undefined,
      };
      entries.set(key, entry);
      this.entries.push(entry);
    }
    return entry;
  }

  /** Whether the entry is loaded. If not, the next `fetch` loads it. */
  want(entry: Entry): boolean {
    if (entry.load === 'no') {
      entry.load = 'wanted';
      this.wanted.push(entry);
    }
    return entry.load === 'done';
  }

  async fetch(): Promise<void> {
    const { wanted } = this;
    if (wanted.length === 0) return;
    this.wanted = [];
    this.snapshots++;
    const guesses = this.recent?.guess(wanted);
    this.guessed ||= guesses !== undefined;
    const found = guesses ?? (await this.session.load(wanted));
    for (const [at, entry] of wanted.entries()) {
      entry.stored = found[at];
      entry.load = 'done';
    }
  }

  /** A checked read of one of the runtime's own records. */
  async get<T>(table: RecordTable, key: string): Promise<T | undefined> {
    const entry = this.entry(table, key);
    if (!this.want(entry)) await this.fetch();
    entry.checked = true;
    return (entry.action ? entry.value : entry.stored?.value) as T | undefined;
  }

  /** Takes a record as it is already known to be; with no `stored`, as absent. */
  assume(table: Table, key: string, stored?: Stored): void {
    const entry = this.entry(table, key);
    if (entry.load === 'no') Object.assign(entry, { load: 'done', stored });
  }

  /** Undefined removes. */
  set(table: Table, key: string, value: unknown): Entry {
    const entry = this.entry(table, key);
    entry.action = value === undefined ? 'remove' : 'write';
    entry.value = value;
    return entry;
  }

  /** Writes under a key that nothing can have yet, and so saves loading it. */
  insert(table: RecordTable, key: string, value: unknown): void {
    this.assume(table, key);
    this.set(table, key, value);
  }

  /** Loads the records that were changed without being read. */
  async fetchOverwritten(): Promise<void> {
    for (const entry of this.entries) if (entry.action && entry.table.kind === 'records') this.want(entry);
    await this.fetch();
  }

  forgetChanges(): void {
    this.messages = [];
    for (const entry of this.entries) Object.assign(entry, { action: undefined, value: undefined });
  }

  /** Gives what was committed, if anything. Throws `Conflict` when a checked record has changed. */
  async commit(): Promise<{ commit: Commit; versions: Versions } | undefined> {
    if (this.messages.length === 0 && !this.entries.some(({ action }) => action)) return this.verify();
    await this.fetchOverwritten();
    const records = this.footprint.map(({ table, key, stored, action, value }): RecordChange => {
      return { table, key, expect: stored?.version ?? 0, action: action ?? 'check', value };
    });
    const rows = this.entries.flatMap(({ table, key, action, value }): RowChange[] => {
      return table.kind === 'view' && action ? [{ table, key, row: value ?? null }] : [];
    });
    const commit = { records, rows, messages: this.messages };
    return { commit, versions: await this.session.commit(commit) };
  }

  /** With nothing to write, it is enough that one snapshot held everything that was read. */
  private async verify(): Promise<undefined> {
    const read = this.footprint;
    if (!this.guessed && (this.snapshots < 2 || read.length < 2)) return;
    const current = await this.session.load(read);
    const stale = read.find(({ stored }, at) => stored?.version !== current[at]?.version);
    if (stale) throw new Conflict(stale);
  }
}
