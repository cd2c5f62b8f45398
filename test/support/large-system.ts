// A system of any size for measuring the generator. No two of its shapes are alike, so nothing is saved by sharing.
const STEPS = 10;
const EXTRAS = [
  { shape: 'int(1..1000)', value: '7' },
  { shape: 'instant', value: '2026-03-08T09:00:00Z' },
  { shape: 'enum(low | normal | high)', value: 'high' },
  { shape: '[Line]', value: '[{ sku: s1, quantity: 2 }]' },
  { shape: 'string(..200) | null', value: 'null' },
];

function stepOf(area: number, step: number) {
  const extra = EXTRAS[step % EXTRAS.length] as (typeof EXTRAS)[number];
  const id = `${area}Step${step}`;
  return { command: `Do${id}`, fact: `Did${id}`, field: `detail${id}`, ...extra };
}

function specOf(area: number) {
  const steps = Array.from({ length: STEPS }, (_, step) => stepOf(area, step));
  const facts = steps.map(
    ({ fact, field, shape }) =>
      `  ${fact}: { itemId: string, ownerId: string, total: int, at: instant, ${field}: ${shape} }`,
  );
  const commands = steps.map(
    ({ command, fact, field, shape, value }) => `  ${command}:
    intent: Adds to an item of area ${area}.
    access: user
    input: { itemId: string(1..64), amount: int(1..100), note?: string, ${field}: ${shape} }
    reads:
      item: { from: items${area}, key: input.itemId }
    examples:
      - name: adds the amount
        state: { item: { ownerId: u1, status: open, total: 1 } }
        input: { itemId: i1, amount: 2, ${field}: ${value} }
        expect: { emits: [${fact}], records: { items${area}/i1: { total: 3 } } }
      - name: refuses a closed item
        state: { item: { ownerId: u1, status: closed, total: 1 } }
        input: { itemId: i1, amount: 2, ${field}: ${value} }
        expect: { rejects: item-closed }`,
  );
  const yaml = `capability: area${area}
intent: Keeps the items of area ${area}.
shapes:
  Line: { sku: string(1..32), quantity: int(1..${100 + area}) }
owns:
  items${area}:
    record: { ownerId: string, status: enum(open | closed), total: int(0..${1e6 + area}) }
emits:
${facts.join('\n')}
commands:
${commands.join('\n')}
`;
  const handlers = steps.map(
    ({
      command,
      fact,
      field,
    }) => `    ${command}({ input: { itemId, amount, ${field} }, state: { item }, actor, now }, d) {
      if (item?.status === 'closed') return d.reject('item-closed');
      const ownerId = item?.ownerId ?? actor.id;
      const total = (item?.total ?? 0) + amount;
      return d.accept({
        write: [d.write('items${area}', itemId, { ownerId, status: 'open', total })],
        emit: [d.fact('${fact}', { itemId, ownerId, total, at: now, ${field} })],
      });
    },`,
  );
  const decide = `import type { Handlers } from '../generated/area${area}/types.js';

export default {
  commands: {
${handlers.join('\n')}
  },
} satisfies Handlers;
`;
  return [
    [`specs/area${area}.yaml`, yaml],
    [`specs/area${area}.decide.ts`, decide],
  ];
}

/** The files of a project, by path: each capability has 10 commands with two examples each, 10 facts and a decide module. */
export function largeSystem(capabilities = 100): Record<string, string> {
  return Object.fromEntries(Array.from({ length: capabilities }, (_, area) => specOf(area)).flat());
}
