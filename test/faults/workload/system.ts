// The system that runs under faults. No handler guards against a repeat, and each leaves evidence of every time it ran.
import { time } from '../../../runtime/index.js';
import { registryOf } from '../../support/registry.js';
import { bank } from './bank.js';
import { chores } from './chores.js';
import { hotel } from './hotel.js';
import { journal } from './journal.js';
import { branch, office } from './office.js';
import { shelves } from './shelves.js';

/** What a transfer of each amount leads to, beside its fact. */
export const FOLLOW_UPS: Record<number, string> = { 1: 'timer', 2: 'task', 3: 'policy', 4: 'policy', 5: 'sent' };

const TRANSFERRED = '{ op: string, origin: string, from: string, to: string, amount: int, fromSeq: int, toSeq: int }';

function audit(release: number) {
  const { owns, reads, append } = journal('audit');
  const note = ({ input, state, now }, d) => {
    const kind = input.notBefore && now < input.notBefore ? 'early' : input.kind;
    return d.accept({ write: append(state, d, { kind, op: input.op, origin: input.origin }) });
  };
  const noting = `
    access: internal
    input: { kind: string, op: string, origin: string, notBefore?: instant }
    reads: ${reads}
    examples: [{ name: is noted, input: { kind: sent, op: a, origin: t }, expect: { emits: [] } }]`;
  return {
    spec: `
capability: audit
owns:
  ${owns}
commands:
  Note:${noting}
  ${release > 1 ? `NoteTip:${noting}` : ''}
reactions:
  Transferred: { needs: { op: string, origin: string }, reads: ${reads} }
  ${release > 1 ? `Tipped: { needs: { op: string }, reads: ${reads} }` : ''}
`,
    handlers: {
      commands: { Note: note, NoteTip: note },
      reactions: {
        Transferred: ({ fact, state }, d) => d.accept({ write: append(state, d, { kind: 'fact', ...fact }) }),
        Tipped: ({ fact, state }, d) =>
          d.accept({ write: append(state, d, { kind: 'tipped', op: fact.op, origin: '' }) }),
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
  Note: { kind: string, op: string, origin: string, notBefore?: instant }
  Notify:
reactions:
  Transferred: { needs: ${TRANSFERRED}, reads: ${reads}, sends: [Note, Notify], schedules: [Note] }
tasks:
  Notify: { input: { op: string, origin: string }, attempts: 100, timeout: 1s, sends: [Note] }
`,
    handlers: {
      reactions: {
        Transferred({ fact: { op, origin, amount }, state, now }, d) {
          const kind = FOLLOW_UPS[amount];
          const notBefore = time.add(now, 2000);
          return d.accept({
            write: append(state, d, { kind: 'fact', op, origin }),
            send:
              kind === 'policy'
                ? [d.send('Note', { kind, op, origin })]
                : kind === 'task'
                  ? [d.send('Notify', { op, origin })]
                  : [],
            schedule: kind === 'timer' ? [d.schedule('Note', { kind, op, origin, notBefore }, notBefore)] : [],
          });
        },
      },
    },
    tasks: {
      async Notify({ input: { op, origin }, attempt }, t) {
        if (attempt === 1 && op.endsWith('7')) throw new Error('the provider is busy');
        return t.done({ send: [t.send('Note', { kind: 'task', op, origin })] });
      },
    },
  };
}

/** Release 2 adds a field, an upgrade, a reaction and two commands, and changes a view. */
export function workload(release = 1, hasTenants = false) {
  const parts = [bank(release), audit(release), policy(), shelves, hotel, chores];
  if (!hasTenants) return registryOf(...parts);
  const forMembers = parts.map((part) => ({ ...part, spec: part.spec.replaceAll('access: public', 'access: user') }));
  return registryOf(...forMembers, branch, office, { spec: 'tenancy: { members: staff }', file: 'common.shapes.yaml' });
}
