// Commands a second, for every contender, in interleaved rounds.
import { Agent, request } from 'node:http';
import { RECORDS } from '../contenders/contender.js';
import {
  drive,
  figure,
  type Load,
  median,
  newDatabase,
  percentile,
  printTable,
  seconds,
  spawnHost,
  verify,
} from '../measure.js';

const ROUNDS = 5;
const ROUND_MS = 1500;

export const CONTENDERS = {
  'by-hand': 'By hand',
  emmett: 'Emmett',
  dbos: 'DBOS',
  'one-statement': 'One statement',
  atlas: 'Atlas',
};

const WORKLOADS = {
  '64 callers, 10,000 records': { callers: 64, records: RECORDS },
  '1 caller': { callers: 1, records: RECORDS },
  // Last, because it leaves Emmett with one long stream.
  '64 callers, one record': { callers: 64, records: 1 },
};

export const MODES = {
  plain: { title: 'One process', processes: 1 },
  id: { title: 'With an id on every command', processes: 1, withId: true, without: 'emmett' },
  processes: { title: 'Four processes', processes: 4 },
  http: { title: 'Over HTTP', processes: 1, overHttp: true },
};

function poster(port: number) {
  const agent = new Agent({ keepAlive: true, timeout: 2000 });
  const options = {
    agent,
    port,
    host: '127.0.0.1',
    method: 'POST',
    path: '/commands/Deposit',
    headers: { 'content-type': 'application/json' },
  };
  return (account: string) =>
    new Promise((resolve, reject) => {
      request(options, (response) => response.resume().on('end', response.statusCode === 200 ? resolve : reject))
        .on('error', reject)
        .end(JSON.stringify({ account, amount: 1 }));
    });
}

async function enter(serverUrl: string, name: string, mode) {
  const url = await newDatabase(serverUrl);
  const hosts = Array.from({ length: mode.processes }, () =>
    spawnHost(new URL('../contenders/hosted.ts', import.meta.url)),
  );
  for (const host of hosts) await host.call('open', name, url);
  const post = mode.overHttp && poster(await hosts[0].call('listen'));
  let accepted = 0;
  return {
    name,
    async round(load: Load) {
      const share = { ...load, callers: load.callers / hosts.length, ms: ROUND_MS };
      const runs = await Promise.all(
        hosts.map((host) => (post ? drive(share, post) : host.call('run', share, mode.withId))),
      );
      const settling = await seconds(() => hosts[0].call('settle'));
      const latencies = runs.flatMap((run) => run.latencies);
      accepted += latencies.length;
      const { balance, facts } = await hosts[0].call('totals');
      verify(`${name}'s balances`, balance, accepted);
      verify(`${name}'s facts`, facts, accepted);
      const sum = (field: string) => runs.reduce((total, run) => total + run[field], 0);
      return {
        rate: latencies.length / (latencies.length / sum('rate') + settling),
        failed: sum('failed'),
        p99: percentile(latencies, 0.99),
      };
    },
    leave: () => Promise.all(hosts.map((host) => host.call('close').then(host.end))),
  };
}

export async function commands(serverUrl: string, mode, only?: string[]) {
  const names = Object.keys(CONTENDERS).filter(
    (name) => name !== mode.without && (!only || ['by-hand', 'atlas', ...only].includes(name)),
  );
  const entrants = [];
  for (const name of names) entrants.push(await enter(serverUrl, name, mode));
  const rows = [];
  for (const [label, load] of Object.entries(WORKLOADS)) {
    if (load.callers < mode.processes) continue;
    const results = new Map(names.map((name) => [name, []]));
    // The first round only warms up.
    for (let round = 0; round <= ROUNDS; round++) {
      for (const entrant of entrants) {
        const result = await entrant.round(load);
        if (round > 0) results.get(entrant.name).push(result);
      }
    }
    const middle = (name: string, field: string) => median(results.get(name)?.map((result) => result[field]) ?? []);
    const cells = names.map((name) => {
      const failed = results.get(name).reduce((sum, result) => sum + result.failed, 0);
      return `${figure(middle(name, 'rate'))} (${figure(middle(name, 'p99'))} ms)${failed ? `, ${failed} failed` : ''}`;
    });
    rows.push([label, ...cells, `${figure(middle('atlas', 'rate') / middle('by-hand', 'rate'))} ×`]);
  }
  for (const entrant of entrants) await entrant.leave();
  printTable(
    mode.title,
    ['Commands a second (p99)', ...names.map((name) => CONTENDERS[name]), 'Atlas / by hand'],
    rows,
  );
}
