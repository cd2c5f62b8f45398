// The strings and numbers of one input.

import { canonicalInstant, type ShapeOf } from '../../../runtime/spec-entry.js';
import type { Random } from '../random.js';
import type { Leaf } from './leaves.js';
import type { Lore, Template } from './lore.js';
import type { Choice, Novelty } from './novelty.js';
import type { Pools, Sighting } from './pools.js';
import { DAY, edgeNumber, fits, HOUR, nearTime, newText, smallNumber, spellTime, type TimeFormat } from './scalars.js';

export interface Sources {
  readonly lore: Lore;
  readonly pools: Pools;
  readonly novelty: Novelty;
  readonly random: Random;
}

/** A caller may try anything that the shape allows. A webhook is honest, and a task's news is also about its own input. */
export type Author = 'caller' | 'webhook' | 'task';

type LeafShape = ShapeOf<'string' | 'int' | 'number'>;

/** Chooses between an example's value, one that the run has seen, and a new one. */
export class Chooser {
  readonly choices: Choice[] = [];
  readonly random: Random;
  /** The example that the input starts from. */
  readonly template: Template | undefined;
  /** How likely each part of the template is to stay. */
  readonly fidelity: number;
  /** Where the first old id was seen. The other fields, and the actor, tend to come from there too. */
  focus: Sighting | undefined;
  /** For new ids. */
  number = 1;
  /** Moves the template's dates along with the clock, all by the same amount. */
  private readonly shift: number;
  private readonly used = new Set<string>();

  constructor(
    private readonly sources: Sources,
    private readonly type: string,
    private readonly author: Author,
    private readonly now: number,
  ) {
    const { random, lore } = sources;
    this.random = random;
    this.template = random.pick(lore.templates.get(type) ?? []);
    this.fidelity = author === 'caller' ? random.pick([0.9, 0.6, 0.2]) : 0.9;
    const days = Math.ceil((now - (this.template?.now ?? now)) / DAY) + random.pick([0, 0, 0, 0, 1, 7]);
    this.shift = days * DAY + random.pick([0, 0, 0, 0, HOUR / 2, HOUR]);
  }

  keeps(): boolean {
    return this.random.chance(this.fidelity);
  }

  /** `model` is the template's value in this place, if it has one that fits. */
  leaf(shape: LeafShape, name: string, model: Leaf | undefined): Leaf {
    const { random, sources, author } = this;
    const { vocabulary } = sources.lore;
    const format = shape.kind === 'string' ? shape.format : undefined;
    const isTime = format === 'instant' || format === 'date' || format === 'time';
    if (!isTime && (format === 'uuid' || vocabulary.about(name).isId)) return this.id(shape, name, model);
    const related = this.focus?.fields.get(name);
    if (fits(shape, related) && (author === 'task' || random.chance(author === 'caller' ? 0.4 : 0.95)))
      return related as Leaf;
    if (isTime && author === 'task') return spellTime(format, this.now);
    if (model !== undefined && this.keeps()) return isTime ? this.shifted(format, String(model)) : model;
    const known = random.chance(0.5) ? random.recent(sources.pools.like(name))?.value : undefined;
    if (isTime) return fits(shape, known) ? (known as Leaf) : nearTime(format, this.now, random);
    const sample = known ?? random.pick(vocabulary.samplesOf(name));
    if (shape.kind === 'string') {
      const isOdd = author === 'caller' && random.chance(format ? 0.3 : 0.05);
      return fits(shape, sample) && !isOdd
        ? (sample as Leaf)
        : newText(shape, name, random.between(1, 3), model as string);
    }
    const near = typeof sample === 'number' && author === 'caller' ? sample + random.pick([0, 0, 0, 1, -1]) : sample;
    const number = author === 'caller' && random.chance(0.15) ? edgeNumber(shape, random) : near;
    return fits(shape, number) && (author !== 'caller' || random.chance(0.6))
      ? (number as number)
      : smallNumber(shape, random);
  }

  private shifted(format: TimeFormat, text: string): string {
    return format === 'time' ? text : spellTime(format, Date.parse(canonicalInstant(text) ?? text) + this.shift);
  }

  private id(shape: LeafShape, name: string, model: Leaf | undefined): Leaf {
    const { pools, novelty } = this.sources;
    const field = `${this.type}.${name}`;
    // The second line of an order is about another thing than the first.
    const related = this.used.has(name) ? undefined : this.focus?.fields.get(name);
    this.used.add(name);
    if (this.author === 'task') return fits(shape, related) ? (related as Leaf) : this.newId(shape, name, model);
    const seen = this.random.recent(pools.like(name));
    if (!seen || !fits(shape, seen.value)) return this.newId(shape, name, model);
    const isNew = this.random.chance(novelty.chanceOfNew(field));
    this.choices.push({ field, isNew });
    if (isNew) return this.newId(shape, name, model);
    if (fits(shape, related) && this.random.chance(0.8)) return related as Leaf;
    this.focus ??= seen.among;
    return seen.value;
  }

  /** The examples' own come first, so that separate commands tend to speak of the same things. */
  private newId(shape: LeafShape, name: string, model: Leaf | undefined): Leaf {
    const { lore, pools } = this.sources;
    const samples = [model, ...lore.vocabulary.about(name).texts].filter((text) => text !== undefined);
    const unused = this.author === 'task' ? undefined : samples.find((text) => !pools.has(text) && fits(shape, text));
    if (unused !== undefined) return unused;
    const like = samples.find((text) => typeof text === 'string');
    for (let tries = 0; ; tries++) {
      const number = this.number++;
      const id = shape.kind === 'string' ? newText(shape, name, number, like) : Math.ceil(shape.min ?? 1) + number - 1;
      if (!pools.has(id) || tries === 50) return id;
    }
  }
}
