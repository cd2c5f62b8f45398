import type { Handlers } from '../generated/customers/types.js';

export default {
  commands: {
    RegisterCustomer({ input, actor }, d) {
      return d.accept({
        write: [d.write('customers', actor.id, input)],
        emit: [d.fact('CustomerRegistered', { customerId: actor.id })],
      });
    },

    ChangeEmail({ input: { email }, state: { me }, actor }, d) {
      return d.accept({ write: [d.write('customers', actor.id, { ...me, email })] });
    },

    EraseCustomer({ input: { customerId }, actor }, d) {
      if (actor.id !== customerId && !actor.roles.includes('admin')) return d.reject('not-registered');
      return d.accept({
        remove: [d.remove('customers', customerId)],
        emit: [d.fact('CustomerErased', { customerId })],
      });
    },
  },
} satisfies Handlers;
