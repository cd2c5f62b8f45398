// Calls that arrive at a fixed rate, however slowly they are answered.
import { setTimeout as sleep } from 'node:timers/promises';
import { figure, percentile } from './measure.js';

const LONGEST_MS = 1_800_000;

export interface Answers {
  /** Of those that succeeded, from when each was due, so that a frozen process cannot hide its delay. */
  latencies: number[];
  /** When each of those was answered, since the start. */
  times: number[];
  /** By code. */
  refusals: Record<string, number>;
}

/** Sends `rate` calls a second until `ending` settles, and then waits for all their answers. */
export async function steady(
  rate: number,
  ending: Promise<unknown>,
  send: () => Promise<{ ok: boolean; code?: string }>,
) {
  const answers: Answers = { latencies: [], times: [], refusals: {} };
  const start = performance.now();
  let [sent, answered, hasEnded] = [0, 0, false];
  const end = () => {
    hasEnded = true;
  };
  ending.then(end, end);
  async function call(due: number) {
    const { ok, code } = await send();
    const now = performance.now() - start;
    answered++;
    if (ok) {
      answers.latencies.push(now - due);
      answers.times.push(now);
    } else answers.refusals[code] = (answers.refusals[code] ?? 0) + 1;
  }
  for (let now = 0; !hasEnded && now < LONGEST_MS; ) {
    await sleep(1);
    now = performance.now() - start;
    while ((sent * 1000) / rate <= now) void call((sent++ * 1000) / rate);
  }
  while (answered < sent) await sleep(10);
  await ending;
  return answers;
}

export const p99 = ({ latencies }: Answers) => percentile(latencies, 0.99);

export function listRefusals({ refusals }: Answers) {
  const counts = Object.entries(refusals).map(([code, count]) => `${count.toLocaleString('en')} \`${code}\``);
  return counts.join(', ') || 'none';
}

/** The p99, with the refusals if there were any. */
export function summary(answers: Answers) {
  const refused = Object.keys(answers.refusals).length > 0 ? `, ${listRefusals(answers)}` : '';
  return `${figure(p99(answers))} ms${refused}`;
}
