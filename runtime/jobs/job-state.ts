import { Failure } from '../decide/failure.js';
import type { Scope } from '../decide/keys.js';
import { type KeysRead, readState, type Source } from '../decide/reads.js';
import { readStored } from '../decide/upgrade.js';
import { pageQuery } from '../reads/page-query.js';
import { type PageValue, readPage } from '../reads/read-page.js';
import type { Services } from '../services/services.js';
import type { PageRead, RecordRead, RowRead } from '../spec/registry.js';
import { describeIssues } from '../spec/shapes/issue.js';
import { parse } from '../spec/shapes/parse.js';
import type { PageQuery } from '../stores/store.js';
import { copy } from '../support/objects.js';
import type { Transaction } from '../transaction/transaction.js';
import type { Job } from './job.js';

export interface State {
  readonly scope: Scope;
  readonly reads: readonly KeysRead[];
}

/** One job's reads, served from a transaction: it sees what the jobs before it in the batch have written. */
export class JobState implements Source {
  private pages: Map<PageRead, PageValue> | undefined;
  private wantedPage: { read: PageRead; query: PageQuery } | undefined;

  constructor(
    private readonly services: Services,
    private readonly transaction: Transaction,
    private readonly job: Job,
    private readonly now: string,
  ) {}

  /** The state, if everything is at hand. Otherwise what is missing is now wanted. */
  tryRead(): State | undefined {
    const { handler, input, actor } = this.job;
    const scope = { input, actor, now: this.now, state: {} };
    this.job.checked = [];
    const reads = readState(handler, scope, this);
    return reads && { scope, reads };
  }

  /** Loads what `tryRead` missed. */
  async fetch(): Promise<void> {
    await this.transaction.fetch();
    if (!this.wantedPage) return;
    const { read, query } = this.wantedPage;
    this.wantedPage = undefined;
    const collection =
      'collection' in read.source ? this.services.catalog.collection(read.source.collection) : undefined;
    this.pages ??= new Map();
    this.pages.set(
      read,
      await readPage(this.transaction.session, this.services.cursorSeal, read, query, collection, this.job.secrets),
    );
  }

  keyed(read: RecordRead | RowRead, key: string): unknown {
    const { table } =
      read.kind === 'row' ? this.services.catalog.view(read.view) : this.services.catalog.collection(read.collection);
    const entry = this.transaction.entry(table, key);
    if (!entry.action && !this.transaction.want(entry)) return undefined;
    if (read.kind === 'row') return copy(entry.stored?.value ?? null);
    if (read.checked) this.job.checked.push(entry);

    const { lineage } = this.services.catalog.collection(read.collection);
    const stored = entry.action ? entry.value : entry.stored?.value;
    if (stored === undefined) return null;
    const version = entry.action ? lineage.shapes.length : (entry.stored?.shapeVersion ?? 0);
    // An owner must not drop a field that newer code wrote. Another capability writes nothing back, and may.
    const owned = this.job.handler.capability.collections.some(({ name }) => name === read.collection);
    const record = readStored(lineage, version, stored, owned ? 'exact' : 'drop', this.job.secrets);
    entry.readable ||= owned && !entry.action;
    if (!read.shape) return record;
    const declared = parse(read.shape, record, 'drop', Infinity);
    if (!declared.ok)
      throw new Failure(
        'record-unreadable',
        `a record of ${read.collection} lacks the declared shape: ${describeIssues(declared.issues)}`,
      );
    this.job.secrets.collect(read.shape, declared.value);
    return declared.value;
  }

  page(read: PageRead, scope: Scope): unknown {
    const page = this.pages?.get(read);
    if (page) return copy(page);
    const { table } =
      'view' in read.source
        ? this.services.catalog.view(read.source.view)
        : this.services.catalog.collection(read.source.collection);
    this.wantedPage = { read, query: pageQuery(this.services.cursorSeal, read, table, scope) };
    return undefined;
  }
}
