// One process of the workload. It takes calls from its parent, and delivers in the background.
import { createRuntime, postgres, type TraceEntry } from '../../../runtime/index.js';
import { until } from '../support/until.js';
import { CLERK } from './office.js';
import { workload } from './system.js';

const { url, schema, release, timeoutMs, partitions, usualTenant } = JSON.parse(process.argv[2]);

const caller = (tenant: string) => (tenant ? { actor: CLERK, tenant } : { actor: null });

/** Each is true of a commit whose next step has yet to be delivered. */
const DEATHS: Record<string, (entry: TraceEntry) => boolean> = {
  'fan-out': ({ type, produced }) => type === 'StampPage' && produced.length > 0,
  policy: ({ kind, produced }) => kind === 'reaction' && produced.some((message) => message.kind === 'command'),
  office: ({ capability, produced }) => capability === 'office' && produced.length > 0,
};
let death: string | undefined;

const runtime = createRuntime({
  registry: workload(release, partitions !== undefined),
  store: postgres({ url, schema, timeoutMs, partitions, poolSize: partitions > 1 ? 10 : 6 }),
  // Ten times as fast, and alike in all workers, so that timers, backoffs and leases pass quickly.
  clock: () => Date.now() * 10,
  log() {},
  onTrace(entry) {
    if (death && DEATHS[death](entry)) process.kill(process.pid, 'SIGKILL');
  },
});

const CALLS = {
  dispatch: (type, input, id, tenant = usualTenant) => runtime.dispatch(type, input, { ...caller(tenant), id }),
  query: (type, input, _id, tenant = usualTenant) => runtime.query(type, input, caller(tenant)),
  rebuild: (view) => runtime.rebuild(view),
  dieAfter: async (what) => {
    death = what;
  },
  stop: () => runtime.stop(),
};

process.on('disconnect', () => process.exit());
process.on('message', async ({ serial, method, args }) => {
  const answer = await CALLS[method](...args).catch((error) => ({ ok: false, code: 'threw', reason: error.message }));
  process.send?.({ serial, answer });
});
await until(
  'the runtime starts',
  () =>
    runtime.start().then(
      () => true,
      (error) => (/cannot read/.test(error.message) ? Promise.reject(error) : false),
    ),
  300_000,
);
process.send?.('started');
