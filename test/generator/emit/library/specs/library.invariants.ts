import type { Invariants } from '../generated/registry.js';

export default {
  'a loan has a member': ({ all, get }) => all('loans').every(({ value }) => get('members', value.memberId) !== null),
  'an overdue loan is past its date': ({ all, now }) =>
    all('loans').every(({ key, value }) => key !== '' && (value.status !== 'overdue' || value.dueAt <= now)),
} satisfies Invariants;
