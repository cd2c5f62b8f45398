export default { Send: async (_, t) => t.done() };
