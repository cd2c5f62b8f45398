import type { Actor, CallStep } from '../../runtime/spec-entry.js';
import type { Happening } from '../../runtime/tools-entry.js';
import { draftCall } from './inputs/calls.js';
import type { Sources } from './inputs/choose.js';
import type { Novelty } from './inputs/novelty.js';
import { Pools } from './inputs/pools.js';
import { ACTOR_ID, keyName } from './inputs/vocabulary.js';
import type { Player } from './player.js';
import type { Random } from './random.js';
import type { EntryPoint } from './subject.js';

/** A refused command changes nothing, so a turn may try several inputs. */
const DRAFTS_PER_TURN = 3;

interface Appetite {
  readonly entry: EntryPoint;
  readonly weight: number;
  /** Once it has been accepted this often, it is seldom tried. */
  left: number;
}

/** Everybody outside the system, in one run. They talk about what they have seen it do. */
export class Callers {
  private readonly sources: Sources;
  private readonly appetites: readonly Appetite[];
  private readonly commands: CallStep[] = [];

  constructor(
    private readonly player: Player,
    private readonly random: Random,
    novelty: Novelty,
  ) {
    const { lore, entryPoints } = player.subject;
    this.sources = { lore, pools: new Pools(lore.vocabulary), novelty, random };
    this.appetites = entryPoints.map((entry) => ({
      entry,
      weight: entry.kind === 'query' ? 0.2 : random.pick([0.1, 1, 1, 1, 3]),
      left: random.pick([1, 1, 2, 2, 4, 8, Infinity]),
    }));
  }

  async call(): Promise<void> {
    const { player, sources } = this;
    const appetite = this.random.weighted(
      this.appetites,
      ({ entry, weight, left }) =>
        weight * (left > 0 ? 1 : 0.05) * (entry.ids.some((id) => sources.pools.isTopical(id)) ? 5 : 1),
    );
    for (let drafts = 0; appetite && drafts < DRAFTS_PER_TURN; drafts++) {
      const { step, choices } = draftCall(appetite.entry, sources, player.world.now);
      const accepted = await player.add(step);
      sources.novelty.learn(choices, accepted);
      if (!accepted) continue;
      appetite.left--;
      return;
    }
  }

  /** A double click, or a webhook that is sent again. */
  async repeat(): Promise<void> {
    const step = this.random.recent(this.commands);
    if (step) await this.player.add(step);
  }

  /** Takes what was asked, answered, written and said into the pools. */
  observe({ entry, decision }: Happening): void {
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
