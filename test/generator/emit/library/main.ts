import { createRuntime, memory, SYSTEM } from 'atlas-spec/runtime';
import { type Actor, registry } from './generated/registry.js';

const runtime = createRuntime({ registry, store: memory(), clock: () => Date.parse('2026-03-01T09:00:00Z') });
const actor: Actor = { id: 'm1', roles: ['staff'], branch: 'north' };

await runtime.dispatch('Join', { memberId: 'm1', email: 'a@example.com' }, { actor: null });
const lent = await runtime.dispatch('Borrow', { loanId: 'l1', copyId: 'c1', days: 7 }, { actor });
const dueAt: string = lent.ok ? lent.result.dueAt : lent.code === 'member-blocked' ? 'blocked' : lent.reason;
const paid = { kind: 'card', last4: '4242' } as const;
await runtime.dispatch('Fill', { shelfId: 's1', lines: [{ sku: 'a' }], paid }, { actor });
const shelves = await runtime.query('Shelves', {}, { actor: SYSTEM });
const fines: number | undefined = (await runtime.read('members', 'm1'))?.fines;
await runtime.stop();

console.log(JSON.stringify({ dueAt, fines, shelves: shelves.ok && shelves.result }));
