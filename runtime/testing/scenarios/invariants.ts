import { readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import type { InvariantContext } from '../../api/read-types.js';
import { cached, copy, isObject } from '../../support/objects.js';
import { compareText, messageOf } from '../../support/text.js';
import { Finding } from './finding.js';
import type { Ledger } from './ledger.js';

export interface Invariant {
  readonly name: string;
  /** From the project's root. */
  readonly file: string;
  /** Whether it may be broken while a task that could mend it is pending. */
  readonly isEventual?: boolean;
  readonly holds: (context: InvariantContext<Record<string, unknown>>) => unknown;
}

/** Hidden files, what editors leave beside an open file, and installed packages. */
const IGNORED = /\/(?:[.#~]|node_modules\/)/;

/** The rules of every `*.invariants.ts` under specs/. `load` gives a module's exports, by its path from the root. */
export async function loadInvariants(root: string, load: (file: string) => Promise<unknown>): Promise<Invariant[]> {
  const files = readdirSync(join(root, 'specs'), { recursive: true, encoding: 'utf8' })
    .map((path) => `specs/${path.replaceAll(sep, '/')}`)
    .filter((file) => file.endsWith('.invariants.ts') && !IGNORED.test(file));
  const invariants: Invariant[] = [];
  for (const file of files.sort(compareText)) {
    const rules = ((await load(file)) as { default?: unknown }).default;
    if (!isObject(rules))
      throw new Error(`${file} must end in \`export default { 'a rule': ({ all }) => … } satisfies Invariants\`.`);
    for (const [name, rule] of Object.entries(rules)) {
      const isEventual = isObject(rule);
      const holds = isEventual ? rule.eventually : rule;
      if (typeof holds !== 'function')
        throw new Error(`The invariant "${name}" in ${file} must be a function, or \`{ eventually: a function }\`.`);
      invariants.push({ name, file, isEventual, holds: holds.bind(rules) });
    }
  }
  return invariants;
}

/** Stands among the names of the collections that a rule has read, when it has asked which tenant it is in. */
const TENANT = '$tenant';

function contextOf(
  ledger: Ledger,
  tenant: string | undefined,
  now: number,
  read: Set<string>,
): InvariantContext<Record<string, unknown>> {
  const recordsOf = (collection: string): Map<string, unknown> => {
    const found = ledger.recordsOf(collection, tenant);
    if (!found) throw new Error(`there is no collection called ${collection}`);
    read.add(collection);
    return found;
  };
  const listed = new Map<string, { key: string; value: unknown }[]>();
  // Rules get copies, so that one which sorts a list in place changes no record.
  return {
    all(collection) {
      const found = recordsOf(collection);
      const list = cached(listed, collection, () =>
        [...found.keys()].sort(compareText).map((key) => ({ key, value: copy(found.get(key)) })),
      );
      return [...list];
    },
    get: (collection, key) => copy(recordsOf(collection).get(String(key)) ?? null),
    now: new Date(now).toISOString(),
    get tenant() {
      read.add(TENANT);
      return tenant ?? null;
    },
  };
}

function findingOf({ name, file, holds }: Invariant, context: Parameters<Invariant['holds']>[0]): Finding | undefined {
  let answer: unknown;
  try {
    answer = holds(context);
  } catch (error) {
    return new Finding(`the invariant "${name}" threw`, `${messageOf(error)} (${file})`, error);
  }
  if (answer === true) return undefined;
  if (answer instanceof Promise) answer.catch(() => {});
  return new Finding(
    `the invariant "${name}" ${answer === false ? 'is broken' : 'gave neither true nor false'}`,
    `It is in ${file}.`,
  );
}

function checkIn(tenant: string | undefined, invariants: readonly Invariant[], ledger: Ledger, now: number): void {
  const read = new Set<string>();
  const context = contextOf(ledger, tenant, now, read);
  for (const invariant of invariants) {
    read.clear();
    const finding = findingOf(invariant, context);
    if (!finding) continue;
    const isAboutTenant = ledger.hasTenancy && [...read].some((name) => name === TENANT || ledger.isPerTenant(name));
    // A rule about tenants has nothing to say before the first one exists.
    if (isAboutTenant && tenant === undefined) continue;
    const task = ledger.taskThatMayChange(read);
    if (task !== undefined && invariant.isEventual) continue;
    const marked = `${JSON.stringify(invariant.name)}: { eventually: ({ all, get }) => … }`;
    const advice =
      task && ` The task ${task} is pending. If the rule need only hold once tasks have ended, write \`${marked}\`.`;
    const where = isAboutTenant ? ` It was checked for the tenant ${tenant}.` : '';
    throw new Finding(finding.headline, `${finding.detail}${where}${advice ?? ''}`, finding.thrown);
  }
}

/** Throws a `Finding` for the first that does not hold, unless it is eventual and a pending task may mend it. */
export function checkInvariants(invariants: readonly Invariant[], ledger: Ledger, now: number): void {
  for (const tenant of ledger.tenants.size > 0 ? ledger.tenants : [undefined]) checkIn(tenant, invariants, ledger, now);
}
