import { type Actor, type CallStep, cached, type Json } from '../../runtime/spec-entry.js';
import type { HandledMessage } from '../../runtime/tools-entry.js';
import { type Choice, Chooser, type InputSources, type NewIdOdds } from './inputs/choose.js';
import { mayCall } from './inputs/corpus.js';
import { draft } from './inputs/draft.js';
import { ACTOR_ID, keyName } from './inputs/field-kinds.js';
import { Pools } from './inputs/pools.js';
import type { Player } from './player.js';
import type { Random } from './random.js';
import type { EntryPoint } from './subject.js';
import { Tenants } from './tenants.js';

/** Prefers the actor who last dealt with the input's ids, then one who is already active, then anyone allowed. */
function chooseActor(
  { access }: EntryPoint,
  { corpus, pools, random }: InputSources,
  { focus }: Chooser,
): Actor | null {
  if (access === 'public' && random.chance(0.25)) return null;
  const allowed = corpus.actors.filter((actor) => mayCall(access, actor));
  const active = random.recent(pools.actors);
  // An actor id may also have appeared as data, such as that of a member whom an admin has just added.
  const id = random.recent(pools.like(ACTOR_ID))?.value;
  const similar = corpus.actors.find((actor) => actor.id === id) ?? allowed.find(({ roles }) => roles.length === 0);
  const mentioned = similar && typeof id === 'string' && id !== 'system' && id !== '' ? { ...similar, id } : undefined;
  for (const [actor, chance] of [
    [focus?.actor, 0.6],
    [active, 0.3],
    [mentioned, 0.6],
  ] as const)
    if (actor && mayCall(access, actor) && random.chance(chance)) return actor;
  return random.pick(allowed) ?? null;
}

function draftCall(
  entry: EntryPoint,
  sources: InputSources,
  now: number,
  tenants: Tenants,
  tenant: string | undefined,
): { step: CallStep; choices: Choice[] } {
  const { kind, name, isWebhook } = entry;
  const chooser = new Chooser(sources, name, isWebhook ? 'webhook' : 'caller', now);
  const input = draft(entry.input, chooser);
  const call = {
    ...(entry.perTenant && tenant !== undefined && { tenant }),
    ...(!isWebhook && { actor: tenants.actorFor(entry, tenant, chooseActor(entry, sources, chooser)) as Json }),
    input,
  };
  return { step: kind === 'query' ? { query: name, ...call } : { dispatch: name, ...call }, choices: chooser.choices };
}

/** A refused command changes nothing, so a turn may try several inputs. */
const DRAFTS_PER_TURN = 3;

interface CallPlan {
  readonly entry: EntryPoint;
  readonly weight: number;
  /** How many more times it may be accepted before it is seldom tried. */
  left: number;
}

/** Makes one run's calls from outside the system. Their inputs reuse the values that the run has seen. */
export class Callers {
  private readonly tenants: Tenants;
  /** Each tenant has its own, and so takes the examples' ids first, as the other does. Under `undefined` is all that was seen. */
  private readonly pools = new Map<string | undefined, Pools>();
  /** What global handlers have decided, which is of use in every tenant. */
  private readonly shared: ((pools: Pools) => void)[] = [];
  private readonly plans: readonly CallPlan[];
  private readonly commands: CallStep[] = [];

  constructor(
    private readonly player: Player,
    private readonly random: Random,
    private readonly newIdOdds: NewIdOdds,
  ) {
    this.tenants = new Tenants(player.subject, player.world, random);
    this.plans = player.subject.entryPoints.map((entry) => ({
      entry,
      weight: entry.kind === 'query' ? 0.2 : random.pick([0.1, 1, 1, 1, 3]),
      left: random.pick([1, 1, 2, 2, 4, 8, Infinity]),
    }));
  }

  async call(): Promise<void> {
    const { player, tenants, random, newIdOdds } = this;
    const seen = this.poolsOf(undefined);
    const plan = random.weighted(this.plans, ({ entry, weight, left }) =>
      tenants.isOpen(entry)
        ? weight * (left > 0 ? 1 : 0.05) * (entry.ids.some((id) => seen.wasJustSeen(id)) ? 5 : 1)
        : 0,
    );
    if (!plan || !tenants.isOpen(plan.entry)) return;
    const tenant = tenants.choose(plan.entry);
    const pools = plan.entry.perTenant ? this.poolsOf(tenant) : seen;
    const sources = { corpus: player.subject.corpus, pools, newIdOdds, random };
    for (let drafts = 0; drafts < DRAFTS_PER_TURN; drafts++) {
      const { step, choices } = draftCall(plan.entry, sources, player.world.now, tenants, tenant);
      const accepted = await player.add(step);
      newIdOdds.learn(choices, accepted);
      if (!accepted) continue;
      plan.left--;
      return;
    }
  }

  /** Sends a recent command again, as a double click or a retried webhook would. */
  async repeat(): Promise<void> {
    const step = this.random.recent(this.commands);
    if (step) await this.player.add(this.tenants.elsewhere(step));
  }

  /** Adds the values in an accepted call's input, result, records and messages to the pools. */
  observe({ entry, decision }: HandledMessage): void {
    if (!decision?.accepted) return;
    const step = this.player.roots.get(entry.rootId)?.step as CallStep | undefined;
    const actor = (step?.actor ?? undefined) as Actor | undefined;
    const call = entry.causeId === null ? step : undefined;
    if (call && 'dispatch' in call) this.commands.push(call);
    const addTo = (pools: Pools): void => {
      if (call) pools.add([call.input, decision.result, { [ACTOR_ID]: actor?.id }], actor);
      if (call && 'dispatch' in call && actor) pools.actors.push(actor);
      for (const { collection, key, value } of decision.effects.records)
        pools.add([{ [keyName(collection)]: key }, value], actor);
      for (const { payload } of decision.effects.messages) pools.add(payload, actor);
    };
    if (entry.tenant !== undefined) for (const tenant of [undefined, entry.tenant]) addTo(this.poolsOf(tenant));
    else {
      for (const pools of this.pools.values()) addTo(pools);
      this.shared.push(addTo);
    }
  }

  private poolsOf(tenant: string | undefined): Pools {
    return cached(this.pools, tenant, () => {
      const pools = new Pools(this.player.subject.corpus.fieldKinds);
      for (const addTo of this.shared) addTo(pools);
      return pools;
    });
  }
}
