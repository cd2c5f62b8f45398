// A system whose commands, facts, timers and tasks can all lead to more of themselves.
import { onTestFinished } from 'vitest';
import { signal } from '../../faults/support/until.js';
import { registryOf } from '../../support/registry.js';
import { type MakeStore, open } from './harness.js';

const spec = (slow: string, every: string) => `
capability: work
emits:
  Echo: { n: int }
sends: { Step: , Slow: , Stuck: , Quick: }
commands:
  Make:
    access: public
    input: { what: string, count: int, pin?: sensitive string }
    emits: [Echo]
    sends: [Step, Slow, Stuck, Quick]
    output: { pin?: sensitive string }
    examples: [{ name: makes, input: { what: Step, count: 1 }, expect: { sends: [Step] } }]
  Step:
    access: internal
    input: { n: int }
    emits: [Echo]
    sends: [Step, Slow, Quick]
    schedules: [Step]
    examples: [{ name: steps, input: { n: 0 }, expect: { sends: [] } }]
  Tick:
    access: internal
    ${every && `every: { cron: '${every}', zone: UTC }`}
    examples: [{ name: ticks, input: {}, expect: { sends: [] } }]
reactions:
  Echo: { needs: { n: int }, emits: [Echo] }
tasks:
  Slow: { input: { n: int }, timeout: 1h, ${slow} }
  Stuck: { input: { n: int }, timeout: 1h }
  Quick: { input: { n: int } }
`;

export const range = (count: number) => Array.from({ length: count }, (_, n) => n);

const accept = (_, d) => d.accept();
const done = (_, t) => t.done();

export function work({ slow = '', every = '', Step = accept, Echo = accept, ...tasks }: Record<string, unknown> = {}) {
  const Make = ({ input: { what, count, pin } }, d) =>
    d.accept({
      ...(what === 'Echo'
        ? { emit: range(count).map((n) => d.fact(what, { n })) }
        : { send: range(count).map((n) => d.send(what, { n })) }),
      result: pin ? { pin } : {},
    });
  return registryOf({
    spec: spec(String(slow), String(every)),
    handlers: { commands: { Make, Step, Tick: accept }, reactions: { Echo } },
    tasks: { Slow: done, Stuck: done, Quick: done, ...tasks },
  });
}

/** Gives the way to open runtimes on one store. */
export async function workplace(makeStore: MakeStore) {
  const store = await makeStore();
  onTestFinished(store.retain());
  return (variant = {}, options = {}) => {
    const system = open({ ...store }, work(variant), options);
    const make = (what: string, count = 1) => system.send('Make', { what, count });
    const accepted = (type: string) =>
      system.traces.filter((one) => one.type === type && one.outcome === 'accepted').length;
    return { ...system, make, accepted };
  };
}

/** A task that hangs until it is released. */
export function hanging() {
  const { raised, raise } = signal();
  const seen = { running: 0, most: 0 };
  const waiting = new Set<() => void>();
  const task = async (_, t) => {
    seen.most = Math.max(seen.most, ++seen.running);
    for (const check of waiting) check();
    await raised;
    seen.running--;
    return t.done();
  };
  const reaches = (count: number) =>
    new Promise<void>((reached) => {
      const check = () => seen.running >= count && reached();
      waiting.add(check);
      check();
    });
  return { task, seen, reaches, release: raise };
}
