import type { Handlers } from '../generated/members/types.js';

export default {
  commands: {
    Join: ({ input: { memberId, email }, actor }, d) =>
      d.accept({ write: [d.write('members', actor?.id ?? memberId, { email, blocked: false })] }),
    Return: ({ input }, d) => d.accept({ emit: [d.fact('CopyReturned', input)] }),
  },
  upgrades: {
    members: [({ status, ...rest }) => ({ ...rest, blocked: status === 'blocked' })],
  },
} satisfies Handlers;
