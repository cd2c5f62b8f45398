import { SYSTEM } from '../decide/admit.js';
import type { Actor } from '../spec/registry.js';

export const ACTOR_FORMS = 'ada, grace:admin,staff or {"id":"ada","roles":[],…}';

/** An actor as a person types one: an id, an id with roles, or JSON. Undefined when it is none of these. */
export function namedActor(text: string): Actor | null | undefined {
  if (text === SYSTEM.id) return SYSTEM;
  if (text === 'null') return null;
  if (!text.trimStart().startsWith('{')) {
    const [, id, roles = ''] = /^([^:]+)(?::(.*))?$/.exec(text) ?? [];
    return id ? { id, roles: roles.split(/[\s,]+/).filter((role) => role !== '') } : undefined;
  }
  try {
    // The runtime checks its fields.
    return { roles: [], ...JSON.parse(text) };
  } catch {
    return undefined;
  }
}
