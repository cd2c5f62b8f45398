import type { Tasks } from '../generated/chores/types.js';

export default { Hang: () => new Promise(() => {}) } satisfies Tasks;
