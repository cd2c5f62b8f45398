import type { NamedShapes, ScopedShape, Shape } from '../../../runtime/spec-entry.js';

const partials = new WeakMap<Shape, Shape>();

function partial({ default: _default, ...shape }: Shape): Shape {
  switch (shape.kind) {
    case 'object':
      return {
        ...shape,
        open: false,
        fields: shape.fields.map((field) => ({ ...field, optional: true, shape: partial(field.shape) })),
      };
    case 'union':
      return { ...shape, variants: shape.variants.map((variant) => ({ ...variant, shape: partial(variant.shape) })) };
    case 'list':
      return { ...shape, item: partial(shape.item) };
    case 'map':
      return { ...shape, min: 0, value: partial(shape.value) };
    default:
      return shape;
  }
}

function cachedPartial(shape: Shape): Shape {
  const result = partials.get(shape) ?? partial(shape);
  partials.set(shape, result);
  return result;
}

/** What a matcher of such values may hold: any of the declared fields, at any depth, and no others. */
export function matcherShape({ shape, named }: ScopedShape): ScopedShape {
  // Lazy, because a matcher visits few of the named shapes that its shape can reach.
  const lazy = new Proxy<NamedShapes>(named, { get: (_, name: string) => named[name] && cachedPartial(named[name]) });
  return { shape: cachedPartial(shape), named: lazy };
}
