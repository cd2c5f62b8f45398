// Callers as the docs advise them: each repeats a command, with its id and on any process, until it has an answer.
import { createHash } from 'node:crypto';
import { range, until } from '../support/until.js';
import { emptyHistory } from './checker.js';
import type { Answer, Fleet } from './fleet.js';
import { ITEMS } from './shelves.js';

/** `unknown-command` and `record-unreadable` are an old process's answers during a release. */
const TRY_AGAIN = new Set(['no-answer', 'store-failed', 'unavailable', 'conflict']);
const TRY_AGAIN_IN_A_RELEASE = new Set([...TRY_AGAIN, 'unknown-command', 'record-unreadable']);
const REJECTIONS = new Set(['insufficient-funds', 'email-taken', 'slot-taken']);

/** Gives whole numbers below a bound, the same ones for the same seed. */
export function seeded(seed: string) {
  let drawn = 0;
  return (below: number) => createHash('sha256').update(`${seed}/${drawn++}`).digest().readUInt32BE() % below;
}

export class Callers {
  readonly history = emptyHistory();
  /** Commands that have their answer. */
  answered = 0;
  /** By code: the tries that had to be repeated. */
  readonly repeats: Record<string, number> = {};
  /** Whether the commands of release 2 are in use. */
  tipping = false;
  private turn = 0;
  private stopping = false;
  private running: Promise<unknown> = Promise.resolve();
  private failure: unknown;

  constructor(
    private readonly fleet: Fleet,
    private readonly seed: number,
    private readonly isRelease = false,
  ) {}

  /** `most` bounds the load. */
  async start(lanes: number, most: number) {
    await this.command('Stock', { items: ITEMS }, 'stock');
    const run = async (lane: number) => {
      const draw = seeded(`${this.seed}/${lane}`);
      for (let n = 0; !this.stopping && this.answered < most; n++) await this.act(lane, n, draw);
    };
    this.running = Promise.all(range(lanes).map(run)).catch((error) => {
      [this.failure, this.stopping] = [error, true];
    });
  }

  /** Waits for so many more answers. */
  async progress(more: number) {
    const goal = this.answered + more;
    await until(`${more} more commands are answered`, () => this.failure || this.answered >= goal);
    if (this.failure) throw this.failure;
  }

  async stop() {
    this.stopping = true;
    await this.running;
    if (this.failure) throw this.failure;
  }

  private async act(lane: number, n: number, draw: (below: number) => number) {
    const { history } = this;
    const op = `${lane}-${n}`;
    const profile = `profile${draw(50)}`;
    const choice = draw(20);
    if (lane === 0 && n % 4 === 0) {
      await this.command('Stamp', { round: n }, op);
      history.rounds.push(n);
    } else if (choice === 0) {
      await this.command('Visit', { profile }, op);
      history.visits.push(profile);
    } else if (choice === 1 && this.tipping) {
      await this.command('Tip', { op, profile }, op);
      history.tips.push({ op, profile });
    } else if (choice === 2) {
      await this.race('Register', op, [{ email: `guest${op}` }, { email: `GUEST${op}` }]);
    } else if (choice === 3) {
      // The rooms are shared, but no other race wants this stretch of time.
      const [room, from] = [`room${draw(3)}`, (lane * 1_000_000 + n) * 10];
      const slots = [0, 3].map((shift) => ({ room, from: from + shift, to: from + shift + 5 }));
      await this.race('Book', op, slots);
    } else await this.transfer(op, draw);
  }

  /** Sends rivals at once, to different workers. A rule lets exactly one of them in. */
  private async race(type: 'Register' | 'Book', op: string, rivals: object[]) {
    const ops = rivals.map((_, at) => `${op}/${at}`);
    const answers = await Promise.all(
      rivals.map((input, at) => this.ask('dispatch', type, { op: ops[at], ...input }, ops[at])),
    );
    this.answered += rivals.length;
    this.history.races.push({ type, op, winners: ops.filter((_, at) => answers[at].ok) });
  }

  private async transfer(op: string, draw: (below: number) => number) {
    // One end in ten is among a few hot accounts.
    const [from, other] = range(2).map(() => draw(draw(10) === 0 ? 3 : 300));
    const input = { op, from: `account${from}`, to: `account${other === from ? 300 : other}`, amount: 1 + draw(12) };
    // Now and then an impatient caller asks twice at once.
    const answers = await Promise.all(
      range(draw(20) === 0 ? 2 : 1).map(() => this.ask('dispatch', 'Transfer', input, op)),
    );
    this.answered++;
    const [accepted, again = accepted] = answers.filter(({ ok }) => ok);
    if (!accepted) return;
    if (JSON.stringify(accepted) !== JSON.stringify(again)) this.history.twoAnswers.push(op);
    this.history.transfers.push({ ...input, ...accepted.result });
    if (draw(30) > 0) return;
    const { result } = await this.ask('query', 'Statement', { account: input.from });
    if (result.lastSeq < accepted.result.fromSeq) this.history.staleReads.push(op);
  }

  async command(type: string, input: object, id: string) {
    await this.ask('dispatch', type, input, id);
    this.answered++;
  }

  private ask(method: string, type: string, input: object, id?: string) {
    const tryOnce = async () => {
      const { serving } = this.fleet;
      const answer = await serving[this.turn++ % serving.length]?.call(method, type, input, id?.padEnd(32, '.'));
      if (!answer || answer.ok || REJECTIONS.has(answer.code as string)) return answer;
      const code = answer.code as string;
      if (!(this.isRelease ? TRY_AGAIN_IN_A_RELEASE : TRY_AGAIN).has(code))
        throw new Error(`${type}: ${answer.reason}`);
      this.repeats[code] = (this.repeats[code] ?? 0) + 1;
    };
    return until(`${type} ${id} is answered`, tryOnce, 300_000) as Promise<Answer>;
  }
}
