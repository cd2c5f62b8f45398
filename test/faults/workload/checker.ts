// Holds what the database ended up with against what callers were told.
import { OPENING_BALANCE } from './bank.js';
import type { Entry } from './journal.js';
import { ROUND_TRIPS } from './office.js';
import { ITEMS } from './shelves.js';
import { FOLLOW_UPS } from './system.js';

export interface Transfer {
  op: string;
  from: string;
  to: string;
  amount: number;
  fromSeq: number;
  toSeq: number;
}

/** The accepted commands. */
export interface History {
  transfers: Transfer[];
  rounds: number[];
  /** What a global command sent into the tenant. */
  announcements: string[];
  visits: string[];
  tips: { op: string; profile: string }[];
  /** Each time that rivals wanted one value or one slot, and those of them that were accepted. */
  races: { type: 'Register' | 'Book'; op: string; winners: string[] }[];
  /** What each counter must come to. */
  counts: Record<string, number>;
  /** Calls during a trouble that did not get the answer they were owed. */
  misanswered: string[];
  /** Queries that lacked a transfer which had been accepted before they were asked. */
  staleReads: string[];
  /** Queries that showed something of another tenant's. */
  foreignReads: string[];
  /** Ids that got two different accepted answers. */
  twoAnswers: string[];
}

type Statements = Record<string, { count: number; inversions: number; origins: string[] }>;

/** One tenant's. */
export interface Evidence {
  audit: Entry[];
  policy: Entry[];
  accounts: Record<string, { balance: number; seq: number }>;
  profiles: Record<string, { visits: number; tips?: number }>;
  statements: Statements;
  items: Record<string, { rounds: number[] }>;
  guests: Record<string, { email: string }>;
  bookings: Record<string, { room: string; from: number; to: number }>;
  counters: Record<string, { n: number }>;
  /** What the global capability has under the tenant's name. */
  office?: { journal: Entry[]; turnover: Statements };
}

export interface Findings {
  byTenant: Map<string, Evidence>;
  /** What lies under no known tenant, or outside its tenant's partition. */
  strays: string[];
}

const NO_FAULTS = { lost: 0, doubled: 0, reordered: 0, leaked: 0, duplicate: 0, overlapping: 0, misanswered: 0 };

export const NOTHING_WRONG = { ...NO_FAULTS, examples: [] };

export function emptyHistory(): History {
  return {
    transfers: [],
    rounds: [],
    announcements: [],
    visits: [],
    tips: [],
    races: [],
    counts: {},
    misanswered: [],
    staleReads: [],
    foreignReads: [],
    twoAnswers: [],
  };
}

function counts(ids: readonly (string | number)[]) {
  const counted = new Map<string | number, number>();
  for (const id of ids) counted.set(id, (counted.get(id) ?? 0) + 1);
  return counted;
}

class Tally {
  readonly found = { ...NO_FAULTS, examples: [] as string[] };
  /** Whose evidence is being checked. */
  tenant = '';

  add(fault: keyof typeof NO_FAULTS, what: string, times = 1) {
    if (times <= 0) return;
    this.found[fault] += times;
    if (this.found.examples.length < 10)
      this.found.examples.push(`${fault}: ${what}${this.tenant && ` of ${this.tenant}`}`);
  }

  number(what: string, expected: number, actual: number) {
    this.add('lost', what, expected - actual);
    this.add('doubled', what, actual - expected);
  }

  /** Something that no accepted command accounts for counts as doubled. */
  each(where: string, expected: readonly (string | number)[], actual: readonly (string | number)[]) {
    const [wanted, seen] = [counts(expected), counts(actual)];
    for (const id of new Set([...expected, ...actual]))
      this.number(`${id} in ${where}`, wanted.get(id) ?? 0, seen.get(id) ?? 0);
  }

  own(what: string, origins: readonly string[]) {
    for (const origin of origins) if (origin !== this.tenant) this.add('leaked', `from ${origin} into ${what}`);
  }

  /** Counts each step backwards within a key. A repeat is `each`'s business. */
  rising(where: string, marks: readonly (readonly [key: string, mark: number])[]) {
    const last = new Map<string, number>();
    const seen = new Set<string>();
    for (const [key, mark] of marks) {
      if (seen.has(`${key}/${mark}`)) continue;
      seen.add(`${key}/${mark}`);
      if (mark < (last.get(key) ?? -1)) this.add('reordered', `${key} at ${mark} in ${where}`);
      last.set(key, mark);
    }
  }
}

function checkJournals(tally: Tally, { transfers, tips, announcements }: History, { audit, policy, office }: Evidence) {
  const name = ({ kind, op }) => `${kind} ${op}`;
  const facts = transfers.map(({ op }) => `fact ${op}`);
  const kinds = { ...FOLLOW_UPS, ...(office && ROUND_TRIPS) };
  const followUps = transfers.flatMap(({ op, amount }) => (kinds[amount] ? [`${kinds[amount]} ${op}`] : []));
  const announced = announcements.map((op) => `announcement ${op}`);
  const tipped = tips.flatMap(({ op }) => [`tipped ${op}`, `tip ${op}`]);
  // A timer that came early did come: its fault is one of order.
  const noted = audit.map(({ kind, op }) => ({ kind: kind === 'early' ? 'timer' : kind, op }));
  for (const { kind, op } of audit) if (kind === 'early') tally.add('reordered', `timer ${op} before its time`);
  tally.each('audit', [...facts, ...followUps, ...tipped, ...announced], noted.map(name));
  tally.each('policy', facts, policy.map(name));
  for (const [where, entries] of Object.entries({ audit, policy, office: office?.journal ?? [] }))
    for (const entry of entries) tally.own(`${name(entry)} in ${where}`, [entry.origin]);

  const byOp = new Map(transfers.map((transfer) => [transfer.op, transfer]));
  const inAudit = (kind: string) => noted.filter((entry) => entry.kind === kind && byOp.has(entry.op));
  const inAccounts = ({ op }) => {
    const { from, fromSeq, to, toSeq } = byOp.get(op) as Transfer;
    return [[from, fromSeq] as const, [to, toSeq] as const];
  };
  for (const kind of ['fact', 'sent', 'policy', ...Object.values(ROUND_TRIPS)])
    tally.rising(`audit's ${kind}s`, inAudit(kind).flatMap(inAccounts));
  const causeFirst = ({ kind, op }) => [op, kind === 'fact' || kind === 'tipped' ? 0 : 1] as const;
  tally.rising('audit, before its cause', noted.map(causeFirst));
  const place = new Map([...new Set(inAudit('fact').map(({ op }) => op))].map((op, at) => [op, at]));
  const asInAudit = ({ op }) => (place.has(op) ? [['the log', place.get(op) as number] as const] : []);
  tally.rising('policy', policy.flatMap(asInAudit));
  if (!office) return;

  const reports = transfers.flatMap(({ op, amount }) => (ROUND_TRIPS[amount] === 'receipt' ? [`report ${op}`] : []));
  tally.each('office', [...facts, ...reports], office.journal.map(name));
  for (const kind of ['fact', 'report'])
    tally.rising(`office's ${kind}s`, office.journal.filter((entry) => entry.kind === kind).flatMap(asInAudit));
  tally.rising('office, before its cause', office.journal.map(causeFirst));
  // A lane waits for each answer before it sends its next command.
  const inLane = ({ op }) => [`lane ${op.split('-')[0]}`, Number(op.split('-')[1])] as const;
  tally.rising("audit's announcements", noted.filter(({ kind }) => kind === 'announcement').map(inLane));
}

function checkAccounts(tally: Tally, { transfers }: History, { accounts, statements, office }: Evidence) {
  const expected = new Map(Object.keys(accounts).map((key) => [key, { balance: OPENING_BALANCE, seq: 0, sent: 0 }]));
  for (const { from, to, amount } of transfers) {
    for (const key of [from, to]) {
      const { balance, seq, sent } = expected.get(key) ?? { balance: OPENING_BALANCE, seq: 0, sent: 0 };
      const isSender = key === from;
      expected.set(key, { balance: balance + (isSender ? -amount : amount), seq: seq + 1, sent: sent + +isSender });
    }
  }
  for (const [key, { balance, seq, sent }] of expected) {
    const account = accounts[key] ?? { balance: OPENING_BALANCE, seq: 0 };
    tally.number(`changes to ${key}`, seq, account.seq);
    tally.number(`money in ${key}`, balance, account.balance);
    for (const [view, rows] of Object.entries({ statements, ...(office && { turnover: office.turnover }) })) {
      tally.number(`facts in the ${view} of ${key}`, sent, rows[key]?.count ?? 0);
      tally.add('reordered', `facts in the ${view} of ${key}`, rows[key]?.inversions ?? 0);
      tally.own(`the ${view} of ${key}`, rows[key]?.origins ?? []);
    }
  }
}

function checkRules(tally: Tally, { races }: History, { guests, bookings }: Evidence) {
  const winnersOf = (type: string) => races.flatMap((race) => (race.type === type ? race.winners : []));
  tally.each('guests', winnersOf('Register'), Object.keys(guests));
  tally.each('bookings', winnersOf('Book'), Object.keys(bookings));
  for (const { type, op, winners } of races)
    if (winners.length === 0) tally.add('lost', `every rival of ${type} ${op}`);
  const emails = Object.values(guests).map(({ email }) => email.toLowerCase());
  for (const [email, holders] of counts(emails)) tally.add('duplicate', `the email ${email}`, holders - 1);
  const takenUntil = new Map<string, number>();
  for (const { room, from, to } of Object.values(bookings).sort((a, b) => a.from - b.from)) {
    const end = takenUntil.get(room) ?? from;
    if (from < end) tally.add('overlapping', `${room} at ${from}`);
    takenUntil.set(room, Math.max(end, to));
  }
}

function checkTenant(tally: Tally, history: History, evidence: Evidence) {
  checkJournals(tally, history, evidence);
  checkAccounts(tally, history, evidence);
  checkRules(tally, history, evidence);
  for (const [key, n] of Object.entries(history.counts))
    tally.number(`counter ${key}`, n, evidence.counters[key]?.n ?? 0);
  for (const call of history.misanswered) tally.add('misanswered', call);
  for (const item of ITEMS) {
    const rounds = evidence.items[item]?.rounds ?? [];
    tally.each(item, history.rounds, rounds);
    tally.rising(
      item,
      rounds.map((round) => ['rounds', round]),
    );
  }
  const counted = (field: 'visits' | 'tips') =>
    Object.entries(evidence.profiles).flatMap(([key, profile]) => Array<string>(profile[field] ?? 0).fill(key));
  const tipped = history.tips.map(({ profile }) => profile);
  tally.each('visits', history.visits, counted('visits'));
  tally.each('tips', tipped, counted('tips'));
  for (const op of history.staleReads) tally.add('lost', `${op} in a query that followed it`);
  for (const op of history.twoAnswers) tally.add('doubled', `the answer to ${op}`);
  for (const op of history.foreignReads) tally.add('leaked', `into the query that followed ${op}`);
}

export function check(histories: Map<string, History>, { byTenant, strays }: Findings) {
  const tally = new Tally();
  for (const stray of strays) tally.add('leaked', stray);
  for (const [tenant, history] of histories) {
    tally.tenant = tenant;
    checkTenant(tally, history, byTenant.get(tenant) as Evidence);
  }
  return tally.found;
}
