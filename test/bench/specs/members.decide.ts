import type { Handlers } from '../generated/members/types.js';

export default {
  commands: {
    SetEmail: ({ input: { member, email } }, d) => d.accept({ write: [d.write('members', member, { email })] }),
  },
} satisfies Handlers;
