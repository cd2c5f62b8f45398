// The lists, objects and variants of one input.
import {
  childrenOf,
  type Fields,
  isObject,
  type Json,
  type NamedShapes,
  own,
  put,
  resolve,
  type ScopedShape,
  type Shape,
  type ShapeOf,
} from '../../../runtime/spec-entry.js';
import type { Chooser } from './choose.js';
import type { Leaf } from './leaves.js';
import { fits } from './scalars.js';

/** Below this, values are as small as they may be. */
const DEEP = 5;
/** Ends a recursive shape that will not end by itself. The runtime then refuses the input. */
const MOST_DEEP_VALUES = 500;

class Draft {
  private deepValues = 0;

  constructor(
    private readonly chooser: Chooser,
    private readonly named: NamedShapes,
  ) {}

  value(declared: Shape, name: string, model: unknown, depth: number): unknown {
    const { random } = this.chooser;
    const shape = resolve(declared, this.named);
    if (depth > DEEP && (shape.nullable || ++this.deepValues > MOST_DEEP_VALUES)) return null;
    if (shape.nullable && (model !== undefined && this.chooser.keeps() ? model === null : random.chance(0.3)))
      return null;
    switch (shape.kind) {
      case 'object':
        return this.object(shape, model, depth);
      case 'union':
        return this.union(shape, model, depth);
      case 'list': {
        const models = Array.isArray(model) ? model : undefined;
        return Array.from({ length: this.size(shape, models?.length, depth) }, (_, at) =>
          this.value(shape.item, name, models?.[at] ?? models?.[0], depth + 1),
        );
      }
      case 'map': {
        const models = isObject(model) ? Object.entries(model) : undefined;
        const entries = Array.from({ length: this.size(shape, models?.length, depth) }, (_, at) => {
          const [key, value] = models?.[at] ?? [];
          return [key ?? `${name || 'key'}${at + 1}`, this.value(shape.value, name, value, depth + 1)];
        });
        return Object.fromEntries(entries);
      }
      case 'json':
        return model ?? {};
      case 'boolean':
        return typeof model === 'boolean' && random.chance(this.chooser.fidelity / 2) ? model : random.chance(0.5);
      case 'enum':
        return fits(shape, model) && random.chance(this.chooser.fidelity / 2) ? model : random.pick(shape.values);
      default:
        return this.chooser.leaf(shape, name, fits(shape, model) ? (model as Leaf) : undefined);
    }
  }

  private size({ min = 0, max = Infinity }: ShapeOf<'list' | 'map'>, model: number | undefined, depth: number): number {
    if (depth > DEEP) return min;
    const wanted =
      model !== undefined && this.chooser.keeps() ? model : this.chooser.random.pick([1, 1, 1, 1, 2, 2, 2, 3, 0]);
    return Math.min(max, Math.max(min, wanted));
  }

  private object({ fields }: ShapeOf<'object'>, model: unknown, depth: number): Fields {
    const value: Fields = {};
    for (const { name, shape, optional } of fields) {
      const part = isObject(model) ? own(model, name) : undefined;
      if (optional || resolve(shape, this.named).default !== undefined) {
        const isGiven = isObject(model) && this.chooser.keeps() ? part !== undefined : this.chooser.random.chance(0.5);
        if (!isGiven || depth > DEEP) continue;
      }
      put(value, name, this.value(shape, name, part, depth + 1));
    }
    return value;
  }

  private union({ tag, variants }: ShapeOf<'union'>, model: unknown, depth: number): Fields {
    const modelled = variants.find(({ name }) => isObject(model) && own(model, tag) === name);
    const ends = variants.filter(({ shape }) =>
      childrenOf(resolve(shape, this.named)).every(({ kind }) => kind !== 'ref'),
    );
    const choice = depth > DEEP && ends.length > 0 ? ends : variants;
    const variant =
      modelled && this.chooser.random.chance(this.chooser.fidelity / 2) ? modelled : this.chooser.random.pick(choice);
    return { [tag]: variant?.name, ...(variant && (this.value(variant.shape, tag, model, depth + 1) as Fields)) };
  }
}

/** An example's input, changed part by part towards what the run has seen. */
export function draft({ shape, named }: ScopedShape, chooser: Chooser): Json {
  return new Draft(chooser, named).value(shape, '', chooser.template?.input, 0) as Json;
}
