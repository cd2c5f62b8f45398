// What partitions do for delivery: they cost nothing when idle, processes share them, and a backlog stays in its own.
import { setTimeout as sleep } from 'node:timers/promises';
import { firstChoice } from '../../../dist/runtime/tenants/directory.js';
import { drive, figure, median, newDatabase, percentile, printTable, spawnHost, verify } from '../measure.js';
import { registryOf } from '../project.js';
import { type Layout, openFirms } from '../tenancy.js';
import { statementsPerSecond, wallClock } from './delivery.js';

const CAPABILITIES = ['accounts', 'statements'];
const PINGS = 100;
/** Long enough for processes that have just started to have shared out the partitions. */
const SETTLING_MS = 3000;

let worker: Awaited<ReturnType<typeof openFirms>>;
let runs = 0;
/** By tenant. A reaction is traced once it has committed. */
const reactedAt = new Map<string, number[]>();

/** These run in a process of their own. */
export async function startWorker(url: string, layout: Layout) {
  worker = await openFirms(url, CAPABILITIES, layout, {
    onTrace({ kind, tenant }) {
      if (kind !== 'reaction') return;
      if (!reactedAt.has(tenant)) reactedAt.set(tenant, []);
      reactedAt.get(tenant).push(wallClock());
    },
  });
  await worker.runtime.start();
}

/** To be called before `startWorker`. It counts the runs that never commit too. */
export async function countRuns({ tenants }: Layout) {
  const { capabilities } = await registryOf(tenants ? 'tenants' : 'first');
  const { reactions } = capabilities.find(({ name }) => name === 'statements').handlers;
  const { Deposited } = reactions;
  reactions.Deposited = (context, d) => ++runs && Deposited(context, d);
}

export const idle = () => sleep(SETTLING_MS).then(statementsPerSecond);

export const reactions = (tenant?: string) => reactedAt.get(tenant)?.length ?? 0;

export async function stopWorker() {
  await worker.runtime.stop();
  return { runs, reactedAt };
}

async function until(
  what: string,
  isDone: () => Promise<boolean>,
  meanwhile: () => Promise<unknown> = () => sleep(50),
) {
  const deadline = performance.now() + 600_000;
  while (!(await isDone())) {
    if (performance.now() > deadline) throw new Error(`Gave up waiting until ${what}.`);
    await meanwhile();
  }
}

const newHost = () => spawnHost(new URL(import.meta.url));
const stop = (host) => host.call('stopWorker').finally(host.end);

async function idleStatements(serverUrl: string) {
  const counts = [1, 8, 64];
  const hosts = counts.map(newHost);
  for (const [at, partitions] of counts.entries()) {
    const [url, layout] = [await newDatabase(serverUrl), { records: 1000, tenants: 1000, partitions }];
    const firms = await openFirms(url, CAPABILITIES, layout);
    await firms.fill().then(firms.runtime.drain).finally(firms.runtime.stop);
    await hosts[at].call('startWorker', url, layout);
  }
  const rates = await Promise.all(hosts.map((host) => host.call('idle')));
  await Promise.all(hosts.map(stop));
  const rows = counts.map((partitions, at) => [String(partitions), figure(rates[at])]);
  printTable('An idle process', ['Partitions', 'Statements a second'], rows);
}

async function runsPerMessage(serverUrl: string, messages: number, layout: Layout) {
  const url = await newDatabase(serverUrl);
  const sender = await openFirms(url, CAPABILITIES, layout);
  await sender.found();
  const hosts = Array.from({ length: 4 }, newHost);
  await Promise.all(
    hosts.map((host) => host.call('countRuns', layout).then(() => host.call('startWorker', url, layout))),
  );
  await sleep(SETTLING_MS);
  const { failed } = await drive({ callers: 64, records: layout.records, commands: messages }, sender.deposit);
  verify('the failed commands', failed, 0);
  const total = () => sender.sum('statements', `(value -> 'total')::int`);
  await until('all is delivered', async () => (await total()) >= messages);
  const counted = (await Promise.all(hosts.map(stop))).map((host) => host.runs);
  await sender.runtime.stop();
  verify('the statements', await total(), messages);
  const all = counted.reduce((sum, count) => sum + count);
  return [figure(all / messages), `${Math.round((100 * Math.max(...counted)) / all)}%`];
}

async function besideBacklog(serverUrl: string, backlog: number, partitions: number) {
  const url = await newDatabase(serverUrl);
  const layout = { records: 10_000, tenants: 10, partitions };
  const other = [1, 2, 3, 4, 5].find((at) => firstChoice(`t${at}`, partitions) !== firstChoice('t0', partitions)) ?? 1;
  const sender = await openFirms(url, CAPABILITIES, layout);
  await sender.found();
  // A record whose number ends in 0 is the first tenant's.
  const { failed } = await drive({ callers: 256, records: 1000, commands: backlog }, (name) =>
    sender.deposit(`${name}0`),
  );
  verify('the failed commands', failed, 0);
  const committedAt: number[] = [];
  async function ping() {
    await sender.deposit(`a${other}`);
    committedAt.push(wallClock());
    await sleep(30 + Math.random() * 10);
  }
  const host = newHost();
  await host.call('startWorker', url, layout);
  await until('the backlog is cleared', async () => (await host.call('reactions', 't0')) >= backlog, ping);
  const troubled = committedAt.length;
  const isAnswered = async () => (await host.call('reactions', `t${other}`)) >= committedAt.length;
  await until('all is delivered', isAnswered);
  for (let count = 0; count < PINGS; count++) await ping();
  await until('all is delivered', isAnswered);
  const reacted = (await stop(host)).reactedAt.get(`t${other}`);
  await sender.runtime.stop();
  verify('the reactions', reacted.length, committedAt.length);
  const latencies = committedAt.map((at, count) => reacted[count] - at);
  const cell = (some: number[]) => `${figure(median(some))} ms (${figure(percentile(some, 0.99))} ms)`;
  return [cell(latencies.slice(troubled)), cell(latencies.slice(0, troubled))];
}

export async function partitions(serverUrl: string, messages = 30_000) {
  await idleStatements(serverUrl);
  printTable(
    'Four consumer processes',
    ['Layout', 'Handler runs a message', "The busiest one's share"],
    [
      ['Without tenancy', ...(await runsPerMessage(serverUrl, messages, { records: 10_000 }))],
      [
        '1,000 tenants, 8 partitions',
        ...(await runsPerMessage(serverUrl, messages, { records: 10_000, tenants: 1000, partitions: 8 })),
      ],
    ],
  );
}

export async function neighbours(serverUrl: string, backlog = 100_000) {
  printTable(
    "Beside another tenant's backlog",
    ['Commit to reaction, median (p99)', 'Quiet', `Beside a backlog of ${backlog.toLocaleString('en')}`],
    [
      ['In the same partition', ...(await besideBacklog(serverUrl, backlog, 1))],
      ['In another of 8', ...(await besideBacklog(serverUrl, backlog, 8))],
    ],
  );
}
