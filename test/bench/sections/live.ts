// Live queries: how soon a watcher in another process is told, and what watchers cost writers and in memory.
import { once } from 'node:events';
import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { createHandler } from '../../../dist/runtime/http/index.js';
import { createRuntime, postgres } from '../../../dist/runtime/index.js';
import { listen } from '../../../dist/runtime/server/listener.js';
import { drive, figure, median, newDatabase, percentile, printTable, spawnHost, sql, verify } from '../measure.js';
import { accepted, fillTable, generateRelease, registryOf } from '../project.js';

const WATCHERS = 5000;
const RECORDS = 10_000;
const UPDATES = 100;
const ROUNDS = { toWarmUp: 2, count: 8, ms: 1000 };

const actorOf = (firm: string) => ({ id: 'caller', roles: [], firm });
const WRITER = actorOf('busy');
/** The same in every process of one machine. */
const nowMs = () => Number(process.hrtime.bigint()) / 1e6;

// What a process of its own is asked to do.

let runtime: ReturnType<typeof createRuntime>;
let outcomes = 0;
const arrivals: number[] = [];

export async function open(url: string, { isLive = true, starts = false, listens = true } = {}) {
  const registry = await registryOf('live');
  const capabilities = registry.capabilities.map((capability) => ({
    ...capability,
    queries: capability.queries.map((query) => ({ ...query, live: isLive })),
  }));
  runtime = createRuntime({ registry: { ...registry, capabilities }, store: postgres({ url, listen: listens }) });
  await (starts ? runtime.start() : runtime.migrate());
}

export const close = () => runtime.stop();

function keepWatching(type: string, key: string, firm: string, onResult?: (result) => void) {
  return new Promise<void>((watching, failed) => {
    const read = async () => {
      for await (const outcome of runtime.watch(type, { key }, { actor: actorOf(firm) })) {
        const result = accepted(outcome);
        outcomes++;
        onResult?.(result);
        watching();
      }
    };
    read().catch(failed);
  });
}

export async function watchMany(of: 'tenants' | 'collection') {
  const one = (at: number) =>
    of === 'tenants' ? keepWatching('Balance', 'a0', `firm${at}`) : keepWatching('Note', `a${at}`, 'busy');
  await Promise.all(Array.from({ length: WATCHERS }, (_, at) => one(at)));
}

export const countOutcomes = () => outcomes;

export const watchOne = (type: string) =>
  keepWatching(type, 'watched', 'busy', ({ balance }) => (arrivals[balance] = nowMs()));

export async function arrivalOf(balance: number) {
  for (const deadline = nowMs() + 10_000; !arrivals[balance]; await sleep(2))
    if (nowMs() > deadline) throw new Error('The watcher was not told.');
  return arrivals[balance];
}

export async function send(type: string) {
  const sentAt = nowMs();
  accepted(await runtime.dispatch(type, { account: 'watched', amount: 1 }, { actor: WRITER }));
  return sentAt;
}

export async function write(ms: number) {
  const deposit = async (account: string) =>
    accepted(await runtime.dispatch('Deposit', { account, amount: 1 }, { actor: WRITER }));
  const { rate, failed } = await drive({ callers: 64, records: RECORDS, ms }, deposit);
  verify('the failed commands', failed, 0);
  // What is left to number must not fall into the next contender's round.
  await runtime.drain();
  return rate;
}

export async function serve() {
  const handler = createHandler({ runtime, authenticate: ({ headers }) => actorOf(headers.get('atlas-tenant')) });
  return (await listen(handler, { host: '127.0.0.1', port: 0, origins: [], graceMs: 0 })).url;
}

export function heapBytes() {
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

// The sections.

async function start(url: string, options = {}) {
  const host = spawnHost(new URL(import.meta.url), ['--expose-gc']);
  await host.call('open', url, options);
  return { call: host.call, end: () => host.call('close').then(host.end) };
}

const generate = () => generateRelease('live', {}, fileURLToPath(new URL('../live-specs', import.meta.url)));

export async function liveDelay(serverUrl: string) {
  generate();
  const rows: string[][] = [];
  for (const [label, command, query, listens] of [
    ['A record', 'Deposit', 'Balance', true],
    ['A row of a view', 'Post', 'Total', true],
    ['A record, without LISTEN', 'Deposit', 'Balance', false],
  ] as const) {
    const url = await newDatabase(serverUrl);
    const [writer, watcher] = [await start(url, { starts: true, listens }), await start(url, { listens })];
    await watcher.call('watchOne', query);
    const delays: number[] = [];
    for (let balance = 1; balance <= UPDATES; balance++) {
      // At random, so that updates do not fall into step with polling.
      await sleep(20 + Math.random() * 100);
      const sentAt = await writer.call('send', command);
      delays.push((await watcher.call('arrivalOf', balance)) - sentAt);
    }
    await Promise.all([writer.end(), watcher.end()]);
    rows.push([label, `${figure(median(delays))} ms`, `${figure(percentile(delays, 0.95))} ms`]);
  }
  printTable('From a command to a watcher in another process', ['What is watched', 'Median', 'p95'], rows);
}

async function bytesEach(host, addWatchers: () => Promise<unknown>) {
  const before = await host.call('heapBytes');
  await addWatchers();
  return ((await host.call('heapBytes')) - before) / WATCHERS;
}

async function bytesOverHttp(url: string) {
  const server = await start(url);
  const address = await server.call('serve');
  const requests: ReturnType<typeof request>[] = [];
  const connect = async (firm: string) => {
    const headers = { accept: 'text/event-stream', 'content-type': 'application/json', 'atlas-tenant': firm };
    const sent = request(`${address}/queries/Balance`, { method: 'POST', headers, agent: false }).end('{"key":"a0"}');
    requests.push(sent);
    const [response] = await once(sent, 'response');
    verify('the status', response.on('error', () => {}).resume().statusCode, 200);
  };
  const bytes = await bytesEach(server, async () => {
    for (let from = 0; from < WATCHERS; from += 100)
      await Promise.all(Array.from({ length: 100 }, (_, at) => connect(`firm${from + at}`)));
  });
  for (const sent of requests) sent.destroy();
  await server.end();
  return bytes;
}

export async function liveLoad(serverUrl: string) {
  generate();
  const contenders = [];
  for (const [label, isLive, of, isApart] of [
    ['Without `live:`', false],
    ['No watcher', true],
    ['Other tenants, in another process', true, 'tenants', true],
    ['Another collection, in another process', true, 'collection', true],
    ["Other tenants, in the writers' process", true, 'tenants', false],
  ] as const) {
    const url = await newDatabase(serverUrl);
    const writer = await start(url, { isLive, starts: true });
    await fillTable(url, 'accounts', 'busy/a', RECORDS, `'{"balance":0}'`);
    await sql(url, 'ANALYZE');
    const watcher = of && (isApart ? await start(url) : writer);
    const bytes = watcher && (await bytesEach(watcher, () => watcher.call('watchMany', of)));
    contenders.push({ label, url, writer, watcher, bytes, rates: [] });
  }
  for (let round = 1 - ROUNDS.toWarmUp; round <= ROUNDS.count; round++) {
    for (const { writer, rates } of round % 2 ? contenders : contenders.toReversed()) {
      const rate = await writer.call('write', ROUNDS.ms);
      if (round > 0) rates.push(rate);
    }
  }
  for (const { writer, watcher } of contenders) {
    if (watcher) verify('the outcomes of the watchers', await watcher.call('countOutcomes'), WATCHERS);
    for (const host of new Set([writer, watcher ?? writer])) await host.end();
  }
  const [plain, unwatched, apart] = contenders;
  const lost = ({ rates }, base) =>
    `${(100 - 100 * median(rates.map((rate, round) => rate / base.rates[round]))).toFixed(1)}%`;
  printTable(
    `Writers beside ${figure(WATCHERS)} watchers`,
    ['Watchers', 'Commands a second', 'Lost against no watcher', 'Lost against no `live:`'],
    contenders.map((one) => [
      one.label,
      figure(median(one.rates)),
      one.watcher ? lost(one, unwatched) : '',
      one === plain ? '' : lost(one, plain),
    ]),
  );
  printTable(
    'Memory for each watcher',
    ['`runtime.watch`', 'Over HTTP'],
    [[apart.bytes, await bytesOverHttp(apart.url)].map((bytes) => `${figure(bytes / 1000)} KB`)],
  );
}
