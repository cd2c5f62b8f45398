import { errorRule } from '../diagnostic.js';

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
};
