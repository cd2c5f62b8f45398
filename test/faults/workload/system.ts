// The system that runs under faults. No handler guards against a repeat, and each leaves evidence of every time it ran.
import { time } from '../../../runtime/index.js';
import { registryOf } from '../../support/registry.js';
import { bank } from './bank.js';
import { chores } from './chores.js';
import { hotel } from './hotel.js';
import { shelves } from './shelves.js';

/** What a transfer of each amount leads to, beside its fact. */
export const FOLLOW_UPS: Record<number, string> = { 1: 'timer', 2: 'task', 3: 'policy', 4: 'policy', 5: 'sent' };

const TRANSFERRED = '{ op: string, from: string, to: string, amount: int, fromSeq: int, toSeq: int }';

/** A capability's own list of what it was given, in order. */
function journal(name: string) {
  return {
    owns: `${name}: { record: { kind: string, op: string } }\n  ${name}Length: { record: { n: int } }`,
    reads: `{ length: { from: ${name}Length, key: { const: all } } }`,
    append(state, d, ...entries: { kind: string; op: string }[]) {
      const length = state.length?.n ?? 0;
      return [
        ...entries.map((entry, at) => d.write(name, String(length + at).padStart(9, '0'), entry)),
        d.write(`${name}Length`, 'all', { n: length + entries.length }),
      ];
    },
  };
}

function audit(release: number) {
  const { owns, reads, append } = journal('audit');
  const note = ({ input, state, now }, d) => {
    const kind = input.notBefore && now < input.notBefore ? 'early' : input.kind;
    return d.accept({ write: append(state, d, { kind, op: input.op }) });
  };
  const noting = `
    access: internal
    input: { kind: string, op: string, notBefore?: instant }
    reads: ${reads}
    examples: [{ name: is noted, input: { kind: sent, op: a }, expect: { emits: [] } }]`;
  return {
    spec: `
capability: audit
owns:
  ${owns}
commands:
  Note:${noting}
  ${release > 1 ? `NoteTip:${noting}` : ''}
reactions:
  Transferred: { needs: { op: string }, reads: ${reads} }
  ${release > 1 ? `Tipped: { needs: { op: string }, reads: ${reads} }` : ''}
`,
    handlers: {
      commands: { Note: note, NoteTip: note },
      reactions: {
        Transferred: ({ fact, state }, d) => d.accept({ write: append(state, d, { kind: 'fact', op: fact.op }) }),
        Tipped: ({ fact, state }, d) => d.accept({ write: append(state, d, { kind: 'tipped', op: fact.op }) }),
      },
    },
  };
}

function policy() {
  const { owns, reads, append } = journal('policy');
  return {
    spec: `
capability: policy
owns:
  ${owns}
sends:
  Note: { kind: string, op: string, notBefore?: instant }
  Notify:
reactions:
  Transferred: { needs: ${TRANSFERRED}, reads: ${reads}, sends: [Note, Notify], schedules: [Note] }
tasks:
  Notify: { input: { op: string }, attempts: 100, timeout: 1s, sends: [Note] }
`,
    handlers: {
      reactions: {
        Transferred({ fact: { op, amount }, state, now }, d) {
          const kind = FOLLOW_UPS[amount];
          const notBefore = time.add(now, 2000);
          return d.accept({
            write: append(state, d, { kind: 'fact', op }),
            send:
              kind === 'policy' ? [d.send('Note', { kind, op })] : kind === 'task' ? [d.send('Notify', { op })] : [],
            schedule: kind === 'timer' ? [d.schedule('Note', { kind, op, notBefore }, notBefore)] : [],
          });
        },
      },
    },
    tasks: {
      async Notify({ input: { op }, attempt }, t) {
        if (attempt === 1 && op.endsWith('7')) throw new Error('the provider is busy');
        return t.done({ send: [t.send('Note', { kind: 'task', op })] });
      },
    },
  };
}

/** Release 2 adds a field, an upgrade, a reaction and two commands, and changes a view. */
export function workload(release = 1) {
  return registryOf(bank(release), audit(release), policy(), shelves, hotel, chores);
}
