import type { NamedShapes, Shape, ShapeOf, Variant } from '../../../runtime/spec-entry.js';
import { bounds, type JsonSchema, safeRange, taggedObject } from '../../print/json-schema.js';
import type { FieldCheck, VariantChecks } from './keywords.js';

/**
 * The schemas of one module: one for each distinct shape, however deep it lies, with calls between them.
 * They judge values in canonical form, so every object is closed and every default is there.
 */
export class ValidatorSchemas {
  private readonly schemas = new Map<string, JsonSchema>();
  private readonly validators = new Map<string, string>();
  private readonly postponed = new Map<string, Shape>();

  constructor(private readonly named: NamedShapes) {}

  /** The name of the function that validates `shape`. */
  validatorOf(shape: Shape): string {
    const validator =
      shape.kind === 'ref' ? this.later(shape.name, this.named[shape.name] as Shape) : this.share(this.schemaOf(shape));
    return shape.nullable ? this.share({ nullOr: validator }) : validator;
  }

  /** By the name of the function. */
  all(): ReadonlyMap<string, JsonSchema> {
    // One named shape may reach further ones, which the loop then comes to.
    for (const [name, shape] of this.postponed) this.schemas.set(name, { passes: this.validatorOf(shape) });
    return this.schemas;
  }

  private nameFor(identity: string): string {
    const name = this.validators.get(identity) ?? `check${this.validators.size}`;
    this.validators.set(identity, name);
    return name;
  }

  private share(schema: JsonSchema): string {
    const name = this.nameFor(JSON.stringify(schema));
    this.schemas.set(name, schema);
    return name;
  }

  /** Names a function before its schema is known, which is what lets a shape refer to itself. */
  private later(identity: string, shape: Shape): string {
    const name = this.nameFor(identity);
    this.postponed.set(name, shape);
    return name;
  }

  private variant(tag: string, variant: Variant): string {
    const tagged = taggedObject(tag, variant, this.named);
    if (variant.shape.kind !== 'ref') return this.validatorOf(tagged);
    return this.later(JSON.stringify([variant.shape.name, tag, variant.name]), tagged);
  }

  private union({ tag, variants }: ShapeOf<'union'>): VariantChecks {
    return { tag, cases: variants.map((variant) => [variant.name, this.variant(tag, variant)]) };
  }

  private schemaOf(shape: Exclude<Shape, { kind: 'ref' }>): JsonSchema {
    switch (shape.kind) {
      case 'string':
        return {
          type: 'string',
          ...(shape.format && { canonical: shape.format }),
          ...bounds(shape, 'minLength', 'maxLength'),
          ...(shape.pattern !== undefined && { pattern: shape.pattern }),
        };
      case 'int':
        return { type: 'integer', ...bounds(safeRange(shape), 'minimum', 'maximum') };
      case 'number':
        return { type: 'number', ...bounds(shape, 'minimum', 'maximum') };
      case 'boolean':
        return { type: 'boolean' };
      case 'json':
        return {};
      case 'enum':
        return { enum: shape.values };
      case 'list':
        return {
          type: 'array',
          ...bounds(shape, 'minItems', 'maxItems'),
          items: { passes: this.validatorOf(shape.item) },
        };
      case 'map': {
        const size = bounds(shape, 'minProperties', 'maxProperties');
        return { type: 'object', ...size, additionalProperties: { passes: this.validatorOf(shape.value) } };
      }
      case 'object': {
        const fields = shape.fields.map(
          ({ name, shape, optional = false }): FieldCheck => [name, this.validatorOf(shape), optional],
        );
        return { type: 'object', fields };
      }
      case 'union':
        return { type: 'object', variants: this.union(shape) };
    }
  }
}
