import { reachableShapes, type ScopedShape, type Shape } from '../../../runtime/shapes/shape.js';

const matchers = new WeakMap<ScopedShape, ScopedShape>();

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

/** What a matcher of such values may hold: any of the declared fields, at any depth, and no others. */
export function matcherShape(scoped: ScopedShape): ScopedShape {
  const known = matchers.get(scoped);
  if (known) return known;
  const reached = Object.entries(reachableShapes([scoped.shape], scoped.named));
  const matcher = {
    shape: partial(scoped.shape),
    named: Object.fromEntries(reached.map(([name, shape]) => [name, partial(shape)])),
  };
  matchers.set(scoped, matcher);
  return matcher;
}
