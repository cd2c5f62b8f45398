import type { Actor, CallStep, Json } from '../../../runtime/spec-entry.js';
import type { EntryPoint } from '../subject.js';
import { Chooser, type Sources } from './choose.js';
import { draft } from './draft.js';
import { mayCall } from './lore.js';
import type { Choice } from './novelty.js';
import { ACTOR_ID } from './vocabulary.js';

/** Whoever had to do with the input's subject, else somebody who is already active, else anybody. */
function chooseActor({ access }: EntryPoint, { lore, pools, random }: Sources, { focus }: Chooser): Actor | null {
  if (access === 'public' && random.chance(0.25)) return null;
  const allowed = lore.actors.filter((actor) => mayCall(access, actor));
  const active = random.recent(pools.actors);
  // Such as a member whom an admin has just added.
  const id = random.recent(pools.like(ACTOR_ID))?.value;
  const model = lore.actors.find((actor) => actor.id === id) ?? allowed.find(({ roles }) => roles.length === 0);
  const mentioned = model && typeof id === 'string' && id !== 'system' && id !== '' ? { ...model, id } : undefined;
  for (const [actor, chance] of [
    [focus?.actor, 0.6],
    [active, 0.3],
    [mentioned, 0.6],
  ] as const)
    if (actor && mayCall(access, actor) && random.chance(chance)) return actor;
  return random.pick(allowed) ?? null;
}

export function draftCall(entry: EntryPoint, sources: Sources, now: number): { step: CallStep; choices: Choice[] } {
  const { kind, name, isWebhook } = entry;
  const chooser = new Chooser(sources, name, isWebhook ? 'webhook' : 'caller', now);
  const input = draft(entry.input, chooser);
  const call = isWebhook ? { input } : { actor: chooseActor(entry, sources, chooser) as Json, input };
  return { step: kind === 'query' ? { query: name, ...call } : { dispatch: name, ...call }, choices: chooser.choices };
}
