// In which tenant a simulated call is made, and who is a member there.
import { type Access, type Actor, type Fields, isTenantName } from '../../runtime/spec-entry.js';
import { anotherText, fittingTenants, ownTenant, type World } from '../../runtime/tools-entry.js';
import type { System } from '../model/model.js';
import { type Corpus, mayCall } from './inputs/corpus.js';
import type { Random } from './random.js';
import type { EntryPoint, Subject } from './subject.js';

/** Where an actor's field names the tenant, the examples' own names come first, as they are known to fit it. */
export function twoTenants(system: System, { actors }: Corpus): string[] {
  if (!system.tenancy) return [];
  const named = actors.flatMap((actor) => ownTenant(system, actor) ?? []);
  return fittingTenants(
    system,
    [...named, 'acme', 'globex', ...named.map((name) => String(anotherText(name)))].filter(isTenantName),
  ).slice(0, 2);
}

/** Members are made only by the system's own commands, so a run never reaches a state that production could not. */
export class Tenants {
  /** The collection of members, if that is what the system goes by. */
  private readonly members: string | undefined;
  /** The actor's field that names its tenant, if that is. */
  private readonly field: string | undefined;
  /** Some runs stay long in one tenant, to go deep, and others change often. */
  private readonly changeChance: number;
  private current: string | undefined;

  constructor(
    private readonly subject: Subject,
    private readonly world: World,
    private readonly random: Random,
  ) {
    const { tenancy } = subject.system;
    this.members = tenancy && 'members' in tenancy ? tenancy.members : undefined;
    this.field = tenancy && 'actor' in tenancy ? tenancy.actor : undefined;
    this.changeChance = tenancy ? random.pick([0.02, 0.1, 0.4]) : 0;
  }

  /** False while no tenant has a member who may call it. */
  isOpen(entry: EntryPoint): boolean {
    return !this.needsMember(entry) || this.candidates(entry).length > 0;
  }

  choose(entry: EntryPoint): string | undefined {
    // Where each actor is a tenant of their own, the actor decides.
    if (!this.subject.system.tenancy || (this.field === 'id' && !entry.isWebhook && entry.access !== 'public'))
      return undefined;
    const candidates = this.candidates(entry);
    if (!candidates.includes(this.current as string) || this.random.chance(this.changeChance))
      this.current = this.random.pick(candidates);
    return this.current;
  }

  /** Who makes the call in the tenant: `wanted` if they may, and otherwise a member who may. */
  actorFor(entry: EntryPoint, tenant: string | undefined, wanted: Actor | null): Actor | null {
    if (!wanted || tenant === undefined || this.field === 'id') return wanted;
    if (this.field !== undefined) {
      const isOutsider = entry.access === 'guest' && this.random.chance(0.5);
      return { ...wanted, [this.field]: isOutsider ? this.other(tenant) : tenant };
    }
    if (!this.needsMember(entry)) return wanted;
    const allowed = this.membersWho(entry.access, tenant);
    return { ...wanted, ...(allowed.find(({ id }) => id === wanted.id) ?? this.random.pick(allowed)) };
  }

  /** The same call in another tenant, where its ids may be unknown or mean something else. */
  elsewhere<Step extends { readonly tenant?: unknown; readonly actor?: unknown }>(step: Step): Step {
    if (typeof step.tenant !== 'string' || this.field === 'id' || this.random.chance(0.5)) return step;
    const tenant = this.other(step.tenant);
    const actor =
      this.field !== undefined && step.actor ? { ...(step.actor as Fields), [this.field]: tenant } : undefined;
    return { ...step, tenant, ...(actor && { actor }) };
  }

  private other(tenant: string): string {
    return this.subject.tenants.find((name) => name !== tenant) ?? tenant;
  }

  private needsMember({ perTenant, access, isWebhook }: EntryPoint): boolean {
    return this.members !== undefined && perTenant && !isWebhook && access !== 'guest' && access !== 'public';
  }

  private candidates(entry: EntryPoint): string[] {
    const all = [...new Set([...this.subject.tenants, ...this.world.ledger.tenants])];
    return this.needsMember(entry) ? all.filter((tenant) => this.membersWho(entry.access, tenant).length > 0) : all;
  }

  private membersWho(access: Access, tenant: string): Actor[] {
    const records = [...(this.world.ledger.recordsOf(this.members as string, tenant) ?? [])];
    return records
      .map(([id, record]) => ({ id, roles: [...((record as Partial<Actor>).roles ?? [])] }))
      .filter((actor) => actor.id !== 'system' && mayCall(access, actor));
  }
}
