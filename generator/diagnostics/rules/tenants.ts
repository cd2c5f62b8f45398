import { errorRule, type Span, warningRule } from '../diagnostic.js';
import { quote } from '../wording.js';

export const rules = {
  badTenancy: errorRule({
    code: 'ATLAS090',
    title: '`tenancy` cannot say who is a member',
    explanation:
      "`{ members: staff }` names a collection of a tenant's capability, whose record has `roles: [string]` or a list of an enum. `{ actor: orgId }` names a text among the actor's fields. See [Tenants](tenants.md#who-may-enter).",
  }),
  needsTenancy: errorRule({
    code: 'ATLAS091',
    title: '`scope`, `access: guest` or `tenant` is used where there is no tenant',
    explanation:
      "`scope` and a scenario's `tenant` need `tenancy:` in a shapes file. `guest` is for a tenant's capability, where `user` admits only members; elsewhere `user` already admits any signed-in actor.",
  }),
  acrossTheLine: errorRule({
    code: 'ATLAS092',
    title: 'Something crosses between a tenant and a global capability with no tenant to go by',
    explanation:
      "A global handler runs in no tenant, so it cannot read a tenant's collection. A global fact belongs to no tenant, so a tenant's capability cannot react to it or project it. See [Tenants](tenants.md#across-the-line) for what may cross.",
  }),
  unknownRole: errorRule({
    code: 'ATLAS093',
    title: 'No member can have this role',
    explanation:
      "With `tenancy: { members }`, roles in a tenant's capability come from the member's record. Where its `roles` is a list of an enum, `access` and an owner's `unless` may name only those.",
  }),
  mixedTenants: warningRule<{ view: string; fact: string; byFunction: boolean }>({
    code: 'ATLAS094',
    title: "A global view keys a tenant's fact without its tenant",
    explanation:
      'Tenants may use the same ids, so facts of several would meet in one row. Put `meta.tenant` in the key. For a total over all tenants, such as by day, or a key function that uses `meta.tenant`, give the projection `allow: [ATLAS094]`.',
    word: ({ view, fact, byFunction }) => ({
      message: `the global view ${quote(view)} keys ${quote(fact)} ${byFunction ? 'by a function, so several tenants may' : 'without `meta.tenant`, so all tenants'} share its rows`,
      help: byFunction
        ? 'Make sure that the function puts `meta.tenant` in the key, and then add `allow: [ATLAS094]`.'
        : 'Put it in the key, as in `key: { parts: [meta.tenant, fact.id] }`. For a total over all tenants, add `allow: [ATLAS094]`.',
    }),
  }),
  shownToOutsiders: warningRule<{ handler: string; access: string; view: string; fact: { name: string; at: Span } }>({
    code: 'ATLAS095',
    title: "Anyone may read a global view that tenants' facts feed",
    explanation:
      "In a global capability `user` is any signed-in actor, a member of no tenant included. Ask for a role, or move the view to a tenant's capability. If the answer is meant for everyone, give the handler `allow: [ATLAS095]`.",
    word: ({ handler, access, view, fact }) => ({
      message: `${quote(handler)} is open to ${access === 'user' ? 'any signed-in actor' : 'anyone'}, and reads ${quote(view)}, which holds data of all tenants`,
      help: "Ask for a role, as in `access: { roles: [operator] }`, or move the view to a tenant's capability. If everyone may see it, add `allow: [ATLAS095]`.",
      related: [{ at: fact.at, label: `${quote(fact.name)} is a tenant's fact` }],
    }),
  }),
  neverATenant: warningRule<{ why: string }>({
    code: 'ATLAS096',
    title: '`meta.tenant` is always null here',
    explanation:
      "A global handler ignores the tenant of a call. It has one only for a tenant's fact, or a command that a tenant's capability sent.",
    word: ({ why }) => ({
      message: `\`meta.tenant\` is always null here, as ${why}`,
      help: "Take the tenant from the input or the fact, or move this to a tenant's capability.",
    }),
  }),
};
