import type { Actor, CallStep, Json } from '../../runtime/spec-entry.js';
import type { HandledMessage } from '../../runtime/tools-entry.js';
import type { Choice, NewIdOdds } from './inputs/choose.js';
import { Chooser, type InputSources } from './inputs/choose.js';
import { mayCall } from './inputs/corpus.js';
import { draft } from './inputs/draft.js';
import { ACTOR_ID, keyName } from './inputs/field-kinds.js';
import { Pools } from './inputs/pools.js';
import type { Player } from './player.js';
import type { Random } from './random.js';
import type { EntryPoint } from './subject.js';

/** Whoever had to do with the input's subject, else somebody who is already active, else anybody. */
function chooseActor(
  { access }: EntryPoint,
  { corpus, pools, random }: InputSources,
  { focus }: Chooser,
): Actor | null {
  if (access === 'public' && random.chance(0.25)) return null;
  const allowed = corpus.actors.filter((actor) => mayCall(access, actor));
  const active = random.recent(pools.actors);
  // Such as a member whom an admin has just added.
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

function draftCall(entry: EntryPoint, sources: InputSources, now: number): { step: CallStep; choices: Choice[] } {
  const { kind, name, isWebhook } = entry;
  const chooser = new Chooser(sources, name, isWebhook ? 'webhook' : 'caller', now);
  const input = draft(entry.input, chooser);
  const call = isWebhook ? { input } : { actor: chooseActor(entry, sources, chooser) as Json, input };
  return { step: kind === 'query' ? { query: name, ...call } : { dispatch: name, ...call }, choices: chooser.choices };
}

/** A refused command changes nothing, so a turn may try several inputs. */
const DRAFTS_PER_TURN = 3;

interface CallPlan {
  readonly entry: EntryPoint;
  readonly weight: number;
  /** Once it has been accepted this often, it is seldom tried. */
  left: number;
}

/** Everybody outside the system, in one run. They talk about what they have seen it do. */
export class Callers {
  private readonly sources: InputSources;
  private readonly plans: readonly CallPlan[];
  private readonly commands: CallStep[] = [];

  constructor(
    private readonly player: Player,
    private readonly random: Random,
    newIdOdds: NewIdOdds,
  ) {
    const { corpus, entryPoints } = player.subject;
    this.sources = { corpus, pools: new Pools(corpus.fieldKinds), newIdOdds, random };
    this.plans = entryPoints.map((entry) => ({
      entry,
      weight: entry.kind === 'query' ? 0.2 : random.pick([0.1, 1, 1, 1, 3]),
      left: random.pick([1, 1, 2, 2, 4, 8, Infinity]),
    }));
  }

  async call(): Promise<void> {
    const { player, sources } = this;
    const plan = this.random.weighted(
      this.plans,
      ({ entry, weight, left }) =>
        weight * (left > 0 ? 1 : 0.05) * (entry.ids.some((id) => sources.pools.wasJustSeen(id)) ? 5 : 1),
    );
    for (let drafts = 0; plan && drafts < DRAFTS_PER_TURN; drafts++) {
      const { step, choices } = draftCall(plan.entry, sources, player.world.now);
      const accepted = await player.add(step);
      sources.newIdOdds.learn(choices, accepted);
      if (!accepted) continue;
      plan.left--;
      return;
    }
  }

  /** A double click, or a webhook that is sent again. */
  async repeat(): Promise<void> {
    const step = this.random.recent(this.commands);
    if (step) await this.player.add(step);
  }

  /** Takes what was asked, answered, written and said into the pools. */
  observe({ entry, decision }: HandledMessage): void {
    if (!decision?.accepted) return;
    const { pools } = this.sources;
    const step = this.player.roots.get(entry.rootId)?.step as CallStep | undefined;
    const actor = (step?.actor ?? undefined) as Actor | undefined;
    if (step && entry.causeId === null) {
      pools.add([step.input, decision.result, { [ACTOR_ID]: actor?.id }], actor);
      if ('dispatch' in step) this.commands.push(step);
      if ('dispatch' in step && actor) pools.actors.push(actor);
    }
    for (const { collection, key, value } of decision.effects.records)
      pools.add([{ [keyName(collection)]: key }, value], actor);
    for (const { payload } of decision.effects.messages) pools.add(payload, actor);
  }
}
