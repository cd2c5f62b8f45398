// What a run with tenants adds: their members, and a global capability that hears from them all and sends into each.
import { journal } from './journal.js';

/** The one member of every tenant. */
export const CLERK = { id: 'clerk', roles: [] };

/** What a transfer of each amount comes back to its tenant as. The second goes out as a command of the tenant's. */
export const ROUND_TRIPS: Record<number, string> = { 6: 'answer', 7: 'receipt' };

export const branch = {
  spec: `
capability: branch
owns:
  staff: { record: { roles: [string] } }
sends:
  Report: { op: string, origin: string }
commands:
  Found:
    access: guest
    input: {}
    overwrites: [staff]
    examples: [{ name: founds, actor: { id: a, roles: [] }, input: {}, expect: { writes: [staff/a] } }]
reactions:
  Transferred: { needs: { op: string, origin: string, amount: int }, sends: [Report] }
`,
  handlers: {
    commands: { Found: ({ actor }, d) => d.accept({ write: [d.write('staff', actor.id, { roles: [] })] }) },
    reactions: {
      Transferred: ({ fact: { op, origin, amount } }, d) =>
        d.accept({ send: ROUND_TRIPS[amount] === 'receipt' ? [d.send('Report', { op, origin })] : [] }),
    },
  },
};

const { owns, reads, append } = journal('office', 'tenant: string | null');
const NO_TURNOVER = { count: 0, lastSeq: 0, inversions: 0, origins: [] };

export const office = {
  spec: `
capability: office
scope: global
owns:
  ${owns}
sends:
  Note: { kind: string, op: string, origin: string }
commands:
  Announce:
    access: public
    input: { op: string, origin: string }
    sends: [Note]
    examples: [{ name: announces, input: { op: a, origin: t }, expect: { sends: [Note] } }]
  Report:
    access: internal
    input: { op: string, origin: string }
    reads: ${reads}
    sends: [Note]
    examples: [{ name: is noted, input: { op: a, origin: t }, expect: { sends: [Note] } }]
reactions:
  Transferred: { needs: { op: string, origin: string, amount: int }, reads: ${reads}, sends: [Note] }
views:
  turnover:
    row: { account: string, tenants: json }
    key: account
    on:
      Transferred: { needs: { from: string, fromSeq: int, origin: string }, key: fact.from }
queries:
  Turnover:
    access: public
    input: { account: string }
    output: { tenants: json }
    reads: { row: { view: turnover, key: input.account } }
`,
  handlers: {
    commands: {
      Announce: ({ input }, d) =>
        d.accept({ send: [d.send('Note', { kind: 'announcement', ...input }, { tenant: input.origin })] }),
      Report: ({ input, state, meta: { tenant } }, d) =>
        d.accept({
          write: append(state, d, { kind: 'report', ...input, tenant }),
          send: [d.send('Note', { kind: 'receipt', ...input }, { tenant })],
        }),
    },
    reactions: {
      Transferred: ({ fact: { op, origin, amount }, state, meta: { tenant } }, d) =>
        d.accept({
          write: append(state, d, { kind: 'fact', op, origin, tenant }),
          send: ROUND_TRIPS[amount] === 'answer' ? [d.send('Note', { kind: 'answer', op, origin }, { tenant })] : [],
        }),
    },
    views: {
      turnover: {
        // All tenants use the same accounts, so every partition has facts for each row.
        Transferred({ fact, row, meta: { tenant } }) {
          const { count, lastSeq, inversions, origins } = row?.tenants[tenant] ?? NO_TURNOVER;
          const next = {
            count: count + 1,
            lastSeq: fact.fromSeq,
            inversions: inversions + Number(fact.fromSeq < lastSeq),
            origins: [...new Set([...origins, fact.origin])],
          };
          return { account: fact.from, tenants: { ...row?.tenants, [tenant]: next } };
        },
      },
    },
    queries: { Turnover: ({ state }, d) => d.answer({ tenants: state.row?.tenants ?? {} }) },
  },
};
