// Keeps the rules of the collections that a batch changes, those that only another release declares too.
import type { Collection } from '../decide/catalog.js';
import type { RecordEffect } from '../decide/effects.js';
import { Failure } from '../decide/failure.js';
import type { Services } from '../services/services.js';
import type { Rule } from '../stores/own-tables.js';
import { storedKey } from '../stores/tenant-keys.js';
import type { Entry } from '../transaction/entry.js';
import type { Transaction } from '../transaction/transaction.js';
import { currentValue, hiddenOf, inForce, isWanted, keyOfRecord, noteKey, type Value } from './records.js';

/** A write would repeat a unique value. */
export class Repeated extends Failure {}

interface Claim {
  readonly collection: Collection;
  readonly rule: Rule;
  readonly entry: Entry<{ readonly key: string }>;
  /** The record that takes the value, or that had it. */
  readonly key: string;
}

/** The answers to `isWanted` in one transaction. A second pass over the batch goes by the same ones. */
const answers = new WeakMap<Transaction, Map<Rule, boolean>>();

const NOTHING = (): void => {};

export class RuleKeeper {
  /** Claims that were taken before they were loaded, in the hope that they are free. */
  private readonly hopedFor: Claim[] = [];
  /** Claims that their records may have given up by the end of the batch. */
  private readonly doubtful: Claim[] = [];
  private readonly changed = new Map<Entry, Collection>();
  private question: readonly [Collection, Rule] | undefined;

  constructor(
    private readonly services: Services,
    private readonly transaction: Transaction,
  ) {}

  get hasWork(): boolean {
    return this.changed.size > 0;
  }

  /**
   * Checks a decision's changes, and gives the way to note them once nothing else can fail. Undefined means that it waits
   * for `fetch`. It throws `Repeated`, and adds what that rests on to `checked`.
   */
  admit(given: readonly RecordEffect[], tenant: string | undefined, checked: Entry[]): (() => void) | undefined {
    const { services, transaction } = this;
    if (transaction.rules.size === 0 && !services.catalog.hasUnique) return NOTHING;
    const changes = given.map((change) => {
      return { ...change, key: storedKey(services.catalog.collection(change.collection).table, change.key, tenant) };
    });
    const taken = new Map<Entry, Claim>();
    const notes: (() => void)[] = [];
    let isComplete = true;
    for (const { collection: name, key, value } of changes) {
      const collection = services.catalog.collection(name);
      const [{ table }, hidden] = [collection, hiddenOf(collection)];
      for (const declared of collection.rules.values())
        if (declared.kind === 'unique') inForce(transaction, collection, declared);
      const rules = transaction.rules.get(table.name)?.rules;
      if (!rules) continue;
      notes.push(() => this.changed.set(transaction.entryAt({ table, key }), collection));
      for (const rule of value === undefined ? [] : rules) {
        if (rule.kind !== 'unique' || services.rules.broken.has(rule.id)) continue;
        if (rule.isBuilding) {
          notes.push(() =>
            Object.assign(transaction.entry(hidden.claims, noteKey(services, rule, key, tenant)), { touch: { key } }),
          );
          continue;
        }
        const claimKey =
          rule.version === table.shapeVersion
            ? keyOfRecord(services, collection, rule, { key, shapeVersion: rule.version, value })
            : null;
        if (claimKey === undefined || (claimKey && this.hasAlready(collection, rule, key, claimKey))) continue;
        const claim = claimKey && { collection, rule, key, entry: transaction.entry(hidden.claims, claimKey) };
        const isFree = claim ? !taken.has(claim.entry) && this.isFree(claim, changes, checked) : false;
        if (claim && isFree) taken.set(claim.entry, claim);
        else if (isFree === undefined) isComplete = false;
        else if (this.mayBreak(collection, rule))
          notes.push(() => transaction.set(hidden.rules, rule.id, { state: 'broken' }));
        else return undefined;
      }
    }
    if (!isComplete) return undefined;
    return () => {
      for (const note of notes) note();
      for (const claim of taken.values()) {
        if (!claim.entry.isLoaded && !claim.entry.isChanged) this.hopedFor.push(claim);
        this.doubtful.push(claim);
        transaction.set(claim.entry.table, claim.entry.key, { key: claim.key });
      }
    };
  }

  /** Answers what `admit` could not. */
  async fetch(): Promise<void> {
    const { services, transaction, question } = this;
    if (!question) return;
    const [collection, rule] = question;
    this.question = undefined;
    if ((await transaction.get(hiddenOf(collection).rules, rule.id))?.state === 'broken')
      services.rules.broken.add(rule.id);
    answers.set(transaction, new Map(answers.get(transaction)).set(rule, await isWanted(services, transaction, rule)));
  }

  /** To be called for each changed record once it is loaded, while its stored value is still at hand. */
  noteChanged(entry: Entry): void {
    const { services, transaction } = this;
    const collection = this.changed.get(entry);
    if (!collection || !this.changed.delete(entry)) return;
    const hidden = hiddenOf(collection);
    for (const rule of transaction.rules.get(collection.table.name)?.rules ?? []) {
      const keyOf = (record: Value | undefined): string | null | undefined =>
        keyOfRecord(services, collection, rule, record);
      const [before, after] = [keyOf(entry.stored), keyOf(currentValue(collection, entry))];
      if (rule.kind === 'unique') {
        if (before && before !== after)
          this.doubtful.push({ collection, rule, key: entry.key, entry: transaction.entry(hidden.claims, before) });
        continue;
      }
      for (const key of [before, after]) {
        if (key === null) transaction.entry(hidden.rules, rule.id).touch = {};
        else if (key) transaction.entry(hidden.prefixes, key).touch = true;
      }
    }
  }

  /** Once all changed records are loaded: frees the values that were given up. False means that a claim was not free after all. */
  async finish(): Promise<boolean> {
    const { services, transaction } = this;
    for (const entry of this.changed.keys()) this.noteChanged(entry);
    const isContested = ({ entry, key }: Claim): boolean =>
      entry.stored !== undefined && entry.stored.value.key !== key;
    const contested = this.hopedFor.filter(isContested);
    // The next pass loads all the holders at once.
    for (const { collection, entry } of contested)
      transaction.want(transaction.entryAt({ table: collection.table, key: entry.stored?.value.key as string }));
    if (contested.length > 0) return false;
    while (this.doubtful.filter(({ entry }) => !transaction.want(entry)).length > 0) await transaction.fetch();
    for (const { collection, rule, entry, key } of this.doubtful) {
      const record = currentValue(collection, transaction.entryAt({ table: collection.table, key }));
      if (entry.value?.key === key && keyOfRecord(services, collection, rule, record) !== entry.key)
        transaction.set(entry.table, entry.key, undefined);
    }
    return true;
  }

  private hasAlready(collection: Collection, rule: Rule, key: string, claimKey: string): boolean {
    const entry = this.transaction.entryAt({ table: collection.table, key });
    if (!entry.isChanged && !entry.isLoaded) return false;
    return keyOfRecord(this.services, collection, rule, currentValue(collection, entry)) === claimKey;
  }

  /** A claim counts only while its record has the value, so one that was left behind does no harm. */
  private isFree(
    { collection, rule, entry, key }: Claim,
    changes: readonly RecordEffect[],
    checked: Entry[],
  ): boolean | undefined {
    const holder = entry.isChanged || entry.isLoaded ? entry.value?.key : undefined;
    if (holder === undefined || holder === key) return true;
    const { table, lineage } = collection;
    const change = changes.find((one) => one.key === holder && one.collection === lineage.name);
    let record: Value | undefined =
      change?.value === undefined ? undefined : { key: holder, shapeVersion: table.shapeVersion, value: change.value };
    if (!change) {
      const held = this.transaction.entryAt({ table, key: holder });
      if (!held.isChanged && !this.transaction.want(held)) return undefined;
      checked.push(entry, held);
      record = currentValue(collection, held);
    }
    const heldKey = keyOfRecord(this.services, collection, rule, record);
    if (heldKey === null)
      throw new Failure(
        'record-unreadable',
        `a record of ${lineage.name} that this code cannot read may have the same value`,
      );
    return heldKey !== entry.key;
  }

  /** For a write that cannot keep a rule. Throws if the rule must hold, and gives false while that is being asked. */
  private mayBreak(collection: Collection, rule: Rule): boolean {
    const { table, lineage, rules } = collection;
    const fields = rule.fields.join(' and ');
    const code = rules.get(rule.digest)?.or;
    if (code) throw new Repeated(code, `another record of ${lineage.name} has the same ${fields}`);
    const wanted = answers.get(this.transaction)?.get(rule);
    if (wanted === undefined) this.question = [collection, rule];
    // An upgrade has replaced a rule of an earlier shape, and the code that knows only that can no longer write.
    else if (wanted && rule.version >= table.shapeVersion)
      throw new Failure(
        'record-unreadable',
        `another release keeps ${fields} of ${lineage.name} unique, and must take this write; to roll it back, stop it and run \`atlas migrate\``,
      );
    return wanted !== undefined;
  }
}
