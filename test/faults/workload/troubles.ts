// Faults that must stay local. While one lasts, calls that have nothing to do with it get one try, and must succeed.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { range, until, watch } from '../support/until.js';
import type { Answer, Worker } from './fleet.js';
import type { Stage } from './storm.js';

type Call = (worker: Worker) => Promise<Answer>;

const UNRELATED = {
  command: (worker) => worker.call('dispatch', 'Count', { key: `aside${worker.child.process.pid}`, ms: 0 }),
  query: (worker) => worker.call('query', 'Counted', { key: 'aside', ms: 0 }),
  'query of a view': (worker) => worker.call('query', 'InStock', { item: 'item0' }),
} satisfies Record<string, Call>;

/** Handled in one go, it would freeze a worker for longer than its `timeoutMs`. */
const BACKLOG = { facts: 300, ms: 12 };
/** A wave every 50 ms is twice what a worker could handle. */
const FLOOD = { calls: 20, ms: 5, everyMs: 50, mostWaves: 600 };

function judge({ callers }: Stage, what: string, answer: Answer, expected = ['ok']) {
  if (expected.includes(answer.ok ? 'ok' : (answer.code as string))) return;
  callers.history.misanswered.push(`${what} was answered ${answer.code ?? 'ok'}: ${answer.reason}`);
}

/** Runs `trouble`, and has every worker answer each kind of unrelated call, again and again until it ends. */
async function beside(stage: Stage, name: string, trouble: () => Promise<unknown>, kinds = Object.keys(UNRELATED)) {
  const round = () =>
    Promise.all(
      stage.fleet.serving.flatMap((worker) => kinds.map(async (kind) => [kind, await UNRELATED[kind](worker)])),
    );
  // What the fault before left behind, such as a dead connection, is not this one's doing.
  await until('the workers are well', async () => (await round()).every(([, { ok }]) => ok));
  const troubled = watch(trouble());
  do for (const [kind, answer] of await round()) judge(stage, `beside ${name}, an unrelated ${kind}`, answer);
  while (!troubled.settled);
  await troubled;
}

/** Keeps a transaction open during `work`. */
async function holding({ cluster }: Stage, statements: string, work: () => Promise<unknown>) {
  const client = new pg.Client(cluster.url);
  await client.connect();
  try {
    await client.query(statements);
    await work();
  } finally {
    await client.end();
  }
}

async function lockedRow(stage: Stage) {
  const input = { key: randomUUID(), ms: 0 };
  await stage.callers.command('Count', input, input.key);
  stage.callers.history.counts[input.key] = 1;
  // The hot account is locked too, so that the usual callers also pile up behind a lock.
  const { schema, prefix } = stage.home;
  const lock = `BEGIN; SELECT FROM "${schema}".accounts WHERE key = '${prefix}account0' FOR UPDATE;
    SELECT FROM "${schema}".counters WHERE key = '${prefix}${input.key}' FOR UPDATE`;
  const blocked = async (worker: Worker) =>
    judge(stage, 'a command on a locked row', await worker.call('dispatch', 'Count', input), ['unavailable']);
  await beside(stage, 'a locked row', () => holding(stage, lock, () => Promise.all(stage.fleet.serving.map(blocked))));
}

function slowHandler(stage: Stage) {
  const key = randomUUID();
  const isCleared = async () =>
    (await stage.victim.call('query', 'Counted', { key, ms: 0 })).result?.n >= BACKLOG.facts;
  return beside(stage, 'a slow handler', async () => {
    await stage.callers.command('Pile', { key, ...BACKLOG }, key);
    stage.callers.history.counts[key] = BACKLOG.facts;
    await until('the backlog is cleared', isCleared, 300_000);
  });
}

function rebuildDuringBackup(stage: Stage) {
  // As pg_dump does: one snapshot, and the weakest lock on every table.
  const backup = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; DO $$ BEGIN EXECUTE (
    SELECT format('LOCK %s IN ACCESS SHARE MODE', string_agg(format('%I.%I', schemaname, tablename), ', '))
    FROM pg_tables WHERE schemaname LIKE 'atlas%'); END $$`;
  const rebuild = async () =>
    judge(stage, 'a rebuild during a backup', await stage.victim.call('rebuild', 'statements'));
  return beside(stage, 'a rebuild', () => holding(stage, backup, rebuild));
}

/** Floods one worker until it refuses a call. Those that it refuses must have changed nothing. */
async function flood(stage: Stage, method: 'dispatch' | 'query', type: string) {
  const input = { key: randomUUID(), ms: FLOOD.ms };
  const { counts } = stage.callers.history;
  const calls: Promise<void>[] = [];
  let isRefusing = false;
  counts[input.key] = 0;
  async function call() {
    const answer = await stage.victim.call(method, type, input);
    judge(stage, `in a flood, ${type}`, answer, ['ok', 'unavailable']);
    if (!answer.ok) isRefusing = true;
    else if (method === 'dispatch') counts[input.key]++;
  }
  for (let wave = 0; !isRefusing; wave++) {
    if (wave === FLOOD.mostWaves) throw new Error(`A flood of ${calls.length} calls of ${type} had none refused.`);
    calls.push(...range(FLOOD.calls).map(call));
    await sleep(FLOOD.everyMs);
  }
  await Promise.all(calls);
}

export const TROUBLES: Record<string, (stage: Stage) => Promise<unknown>> = {
  'a locked row': lockedRow,
  'a slow handler': slowHandler,
  'a view rebuilt during a backup': rebuildDuringBackup,
  // All commands of a process share one line, so only its queries are unrelated; and the other way round.
  'too many commands': (stage) =>
    beside(stage, 'too many commands', () => flood(stage, 'dispatch', 'Count'), ['query']),
  'too many queries': (stage) => beside(stage, 'too many queries', () => flood(stage, 'query', 'Counted'), ['command']),
};
