import { reachableShapes, type ScopedShape, type Shape } from './shape.js';

function tidy(shape: Shape): Shape {
  const parts = Object.entries(shape).filter(([name, value]) => {
    return name !== 'doc' && value !== undefined && (value !== false || name === 'default');
  });
  const result = Object.fromEntries(parts.sort(([a], [b]) => (a < b ? -1 : 1))) as unknown as Shape;
  switch (result.kind) {
    case 'list':
      return { ...result, item: tidy(result.item) };
    case 'map':
      return { ...result, value: tidy(result.value) };
    case 'object': {
      const fields = result.fields.map(({ name, shape, optional }) => ({
        name,
        shape: tidy(shape),
        ...(optional && { optional }),
      }));
      return { ...result, fields: fields.sort((a, b) => (a.name < b.name ? -1 : 1)) };
    }
    case 'union':
      return { ...result, variants: result.variants.map(({ name, shape }) => ({ name, shape: tidy(shape) })) };
    default:
      return result;
  }
}

/** A shape without docs, field order or unused names, so that its JSON can be hashed and stored. */
export function normalForm({ shape, named }: ScopedShape): ScopedShape {
  const reached = Object.entries(reachableShapes([shape], named));
  return { shape: tidy(shape), named: Object.fromEntries(reached.map(([name, target]) => [name, tidy(target)])) };
}
