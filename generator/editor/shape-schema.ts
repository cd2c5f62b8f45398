import { ANYTHING, described, either, FLAG, named, type Properties, ref, type Schema, TEXT } from './schema-parts.js';

const SCALARS = {
  string: 'Any text. `string(1..200)` limits its length.',
  int: 'A safe integer. `int(1..28)` limits it, inclusively.',
  number: 'A finite number. `number(0..)` limits it, inclusively.',
  boolean: '`true` or `false`.',
  json: 'Any JSON value.',
  instant: 'A moment in RFC 3339, held as `2026-03-08T09:00:00.000Z`.',
  date: 'A calendar date, such as `2026-03-08`.',
  time: 'A time of day, as `HH:MM`.',
  uuid: 'A UUID, held in lower case.',
  email: 'An email address.',
};

const words = [...Object.keys(SCALARS), 'enum', '[A-Z]\\w*'].join('|');

const modifiers: Properties = {
  $type: described('The shape that the other `$` keys refine.', ref('shape')),
  $map: described('A map from string keys to this shape.', ref('shape')),
  $tag: described('The field that tells the variants of `$oneOf` apart.', TEXT),
  $oneOf: described("The variants of a tagged union, by the tag's value.", named(ref('shape'))),
  $doc: described('Shown in the generated types and the contract.', TEXT),
  $pattern: described('A regular expression that the text must match. Anchor it with `^` and `$`.', TEXT),
  $default: described('The value of the field when it is left out.', ANYTHING),
  $size: described('How many items a list or map may have, such as `1..50`.', { type: ['string', 'number'] }),
  $nullable: described('The value may be null.', FLAG),
  $sensitive: described('Personal or secret: refused in messages and views, and redacted in logs.', FLAG),
  $open: described('Fields that are not declared are dropped instead of refused.', FLAG),
};

export const shape: Schema = described(
  'A shape: `string(1..64)`, `enum(a | b)`, `int | null`, `sensitive email`, `[Line]`, `{ sku: string, note?: string }` or a named shape.',
  either(
    ...Object.entries(SCALARS).map(([name, description]) => described(description, { const: name })),
    {
      type: 'string',
      pattern: `^(sensitive\\s+|null\\s*\\|\\s*)*(${words})\\s*(\\([\\s\\S]*\\))?(\\s*\\|\\s*null)?\\s*$`,
    },
    { type: 'array', items: ref('shape'), minItems: 1, maxItems: 1 },
    {
      type: ['object', 'null'],
      properties: modifiers,
      patternProperties: { '^(?!\\$)': ref('shape') },
      additionalProperties: false,
    },
  ),
);
