import { onTestFinished } from 'vitest';
import { runtimeOf } from '../../../runtime/engine/create-runtime.js';
import { Engine } from '../../../runtime/engine/engine.js';
import type { LogEntry, Registry, Store, TraceEntry } from '../../../runtime/index.js';
import { ADA, bank, standard } from './bank.js';

export type MakeStore = (partitions?: number) => Store | Promise<Store>;

export const START = Date.parse('2026-03-01T09:00:00Z');
export const DAY = 86_400_000;

/** A runtime that stops with the test, and records what it traces and logs. */
export function open(store: Store, registry: Registry, options = {}) {
  const traces: TraceEntry[] = [];
  const logs: LogEntry[] = [];
  const clock = { now: START };
  const waiting = new Set<() => void>();
  const engine = new Engine({
    registry,
    store,
    clock: () => clock.now,
    log: (entry) => logs.push(entry),
    onTrace(entry) {
      traces.push(entry);
      for (const check of waiting) check();
    },
    ...options,
  });
  const runtime = runtimeOf(engine);
  onTestFinished(() => runtime.stop());
  const traced = (matches: (entry: TraceEntry) => boolean, count = 1) =>
    new Promise<void>((resolve) => {
      const check = () => traces.filter(matches).length >= count && resolve();
      waiting.add(check);
      check();
    });
  const send = (type: string, input: unknown, id?: string) => runtime.dispatch(type, input, { actor: ADA, id });
  const ask = (type: string, input: unknown) => runtime.query(type, input, { actor: ADA });
  return { engine, runtime, store, clock, traces, logs, traced, send, ask };
}

export async function openBank(makeStore: MakeStore, overrides = {}, options = {}) {
  const handlers = { ...standard, ...overrides };
  const registry = bank(handlers);
  return { ...open(await makeStore(), registry, options), handlers, registry };
}
