import type { Handlers } from '../generated/customers/types.js';

export default {
  commands: {
    RegisterCustomer({ input, state, actor }, d) {
      if (state.me) return d.reject('already-registered');
      return d.accept({
        write: [d.write('customers', actor.id, input)],
        emit: [d.fact('CustomerRegistered', { customerId: actor.id })],
      });
    },

    ChangeEmail({ input: { email }, state: { me }, actor }, d) {
      if (!me) return d.reject('not-registered');
      return d.accept({ write: [d.write('customers', actor.id, { ...me, email })] });
    },

    EraseCustomer({ input: { customerId }, state: { customer }, actor }, d) {
      if (!customer || (actor.id !== customerId && !actor.roles.includes('admin'))) return d.reject('not-registered');
      return d.accept({
        remove: [d.remove('customers', customerId)],
        emit: [d.fact('CustomerErased', { customerId })],
      });
    },
  },

  queries: {
    MyRecord: ({ state: { me } }, d) => (me ? d.answer(me) : d.reject('not-registered')),
  },
} satisfies Handlers;
