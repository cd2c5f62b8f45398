import { expect, it, onTestFinished, vi } from 'vitest';
import { Repeats } from '../../runtime/services/repeats.js';

it('counts repeated log entries by kind, and starts anew after a quiet time', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const lines: unknown[] = [];
  const repeats = new Repeats(({ details }) => lines.push(details));
  function fail(code: string, times: number) {
    for (let at = 0; at < times; at++) repeats.log({ level: 'error', message: 'failed', details: { at } }, { code });
  }
  fail('a', 1000);
  fail('b', 1);
  expect(lines.splice(0)).toHaveLength(11);
  vi.advanceTimersByTime(10_000);
  fail('a', 5);
  vi.advanceTimersByTime(20_000);
  fail('a', 1);
  expect(lines).toEqual([{ code: 'a', more: 990, total: 1000 }, { code: 'a', more: 5, total: 1005 }, { at: 0 }]);
  repeats.close();
  expect(vi.getTimerCount()).toBe(0);
});
