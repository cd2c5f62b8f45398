import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { contractOf } from '../../../generator/contract/contract.js';
import { readContract } from '../../../generator/contract/read.js';
import { yamlEntry } from '../../../generator/contract/yaml.js';
import { diff } from '../../../generator/diff/diff.js';
import { emitContract } from '../../../generator/emit/contract.js';
import type { Capability } from '../../../generator/model/model.js';
import { isGenerated } from '../../../generator/print/marker.js';
import { parse } from '../../../runtime/spec/shapes/parse.js';
import type { Json, ScopedShape, Shape } from '../../../runtime/spec/shapes/shape.js';
import { AWKWARD_TEXTS, scopedShapes } from '../../support/arbitraries.js';
import { systemOf } from '../../support/specs.js';
import { capabilityWith, fixture, rooms, SPECS } from './fixture.js';

const textOf = (capability: Capability) => emitContract(capability)[0][1];
const read = (text: string) => readContract({ path: 'generated/rooms/contract.yaml', text });
const changesOnRereading = (capability: Capability) => diff([read(textOf(capability))], [contractOf(capability)]);

/** As the model holds them. */
function withCanonicalDefaults(scoped: ScopedShape): ScopedShape {
  return JSON.parse(JSON.stringify(scoped), (_, it) =>
    it?.format && it.default ? { ...it, default: parse({ shape: it, named: {} }, it.default, 'refuse').value } : it,
  );
}

const [depot] = systemOf(
  Object.fromEntries(
    ['specs/common.shapes.yaml', 'specs/depot.yaml'].map((path) => [path, fixture(`released/${path}`)]),
  ),
).capabilities;

describe('writing', () => {
  test('gives the layout that reviewers read', async () => {
    expect(emitContract(rooms)[0][0]).toBe('rooms/contract.yaml');
    expect(isGenerated(textOf(rooms))).toBe(true);
    await expect(textOf(rooms)).toMatchFileSnapshot('./fixture/rooms.contract.yaml');
  });

  test("leaves out examples' data, and the names of small shapes", () => {
    const edited = SPECS['specs/rooms.yaml'].replaceAll('r1', 'r2').replaceAll('Guest', 'Visitor');
    expect(textOf(systemOf({ ...SPECS, 'specs/rooms.yaml': edited }).capabilities[1])).toBe(textOf(rooms));
  });

  test('writes a shared shape out at each use, without its `$doc`', () => {
    expect(textOf(depot)).toContain('- sku: string(1..64)\n');
    expect(textOf(depot)).toContain('fee: { $type: int(0..), $default: 0 }\n');
    expect(textOf(depot)).not.toContain('$doc');
    expect(changesOnRereading(depot)).toEqual([]);
  });

  test('keeps any text as it is, in keys and in values', () => {
    const tricky = [
      ...AWKWARD_TEXTS,
      'a: b',
      'a #b',
      'a ',
      'null',
      'No',
      '1.0',
      '- a',
      'a?',
      '<<',
      '',
      'x'.repeat(2000),
    ];
    const text = fc.oneof(fc.constantFrom(...tricky), fc.string(), fc.string({ unit: 'binary' }));
    const property = fc.property(text, text, fc.jsonValue(), (key, value, json) => {
      const written = yamlEntry(
        'it',
        new Map<string, Json>([
          [key, value],
          [`${key}!`, [value, { [key]: json as Json }]],
        ]),
      );
      const expected = { it: { [key]: value, [`${key}!`]: [value, { [key]: JSON.parse(JSON.stringify(json)) }] } };
      expect(parseYaml(written, { merge: true })).toEqual(expected);
    });
    fc.assert(property, { seed: 5, numRuns: 500 });
  });

  test('stays linear when named shapes nest exponentially, and still shows a change at the bottom', () => {
    const tower = (bottom: Shape) => {
      const named: Record<string, Shape> = { Level0: bottom };
      for (let level = 1; level <= 60; level++) {
        const shape: Shape = { kind: 'ref', name: `Level${level - 1}` };
        named[`Level${level}`] = { kind: 'object', fields: ['a', 'b'].map((name) => ({ name, shape })) };
      }
      return capabilityWith({ shape: { kind: 'ref', name: 'Level60' }, named });
    };
    const text = textOf(tower({ kind: 'number' }));
    expect(text.length).toBeLessThan(60 * 150);
    expect(changesOnRereading(tower({ kind: 'number' }))).toEqual([]);
    expect(diff([read(text)], [contractOf(tower({ kind: 'int' }))])).toContainEqual(
      expect.objectContaining({ rule: 'record-unreadable', subject: `tariffs.record.it${'.a'.repeat(60)}` }),
    );
  });
});

describe('reading back', () => {
  // Never update format-0.1.yaml or released/: they stand for the contracts that users have committed.
  test('understands the format of 0.1', () => {
    expect(diff([read(fixture('format-0.1.yaml'))], [contractOf(rooms)])).toEqual([]);
  });

  test('finds no change in a contract of 0.1 that repeats the `$doc` of shared shapes', () => {
    const released = fixture('released/generated/depot/contract.yaml');
    expect(released.match(/Names a product/g).length).toBeGreaterThan(1);
    expect(diff([read(released)], [contractOf(depot)])).toEqual([]);
    expect(diff([read(released.replace('total:', 'sum:'))], [contractOf(depot)])).not.toEqual([]);
  });

  test('takes a file as git checks it out on Windows', () => {
    expect(diff([read(`\uFEFF${textOf(rooms).replaceAll('\n', '\r\n')}`)], [contractOf(rooms)])).toEqual([]);
  });

  test('takes named shapes that are refined where they are used, also recursive ones', () => {
    const capabilityOf = (size: string) =>
      systemOf({
        'specs/a.yaml': `
          capability: a
          shapes: { Tree: { kids: [{ $type: Tree, $open: true }] }, Forest: [Forest], Code: string }
          owns:
            it:
              record:
                tree: { $type: Tree, $open: true }
                forest: { $type: Forest, $size: ${size} }
                code: { $type: Code, $pattern: ^a }`,
      }).capabilities[0];
    const text = textOf(capabilityOf('1..3'));
    expect(text).toContain('Tree_open:');
    expect(changesOnRereading(capabilityOf('1..3'))).toEqual([]);
    expect(diff([read(text)], [contractOf(capabilityOf('1..2'))])).toMatchObject([
      { rule: 'record-unreadable', subject: 'it.record.forest' },
    ]);
  });

  test('loses nothing of any shape', () => {
    const property = fc.property(scopedShapes.map(withCanonicalDefaults), (scoped) => {
      const capability = capabilityWith(scoped);
      expect(changesOnRereading(capability)).toEqual([]);
      // Writing what was read gives the same text.
      const { shape, named } = read(textOf(capability)).owns.get('tariffs').record;
      expect(textOf(capabilityWith({ shape: shape.fields[0].shape, named }))).toBe(textOf(capability));
    });
    fc.assert(property, { seed: 5, numRuns: Number(process.env.PROPERTY_RUNS ?? 150) });
  });

  test.each([
    [
      'conflict markers',
      (text) => text.replace('owns:', '<<<<<<< HEAD\nowns:\n=======\n>>>>>>> b'),
      /:\d+ .*merge conflict/,
    ],
    ['broken YAML', (text) => text.replace('owns:', 'owns: ['), /contract.yaml:\d+/],
    ['nothing', () => '', /contract.yaml:1/],
    ['an unknown shape', (text) => text.replace('day: date', 'day: dat'), /contract.yaml:\d+.*`dat`/],
    ['a missing key', (text) => text.replace(/ +access: public\n/, ''), /Expected the key `access`/],
    ['a key from the future', (text) => `${text}quotas: {}\n`, /`quotas` is unknown; a newer Atlas/],
    ['a value of another kind', (text) => text.replace('attempts: 3', 'attempts: many'), /Expected a number/],
  ])('refuses %s, and says where', (_, damage, message) => {
    expect(() => read(damage(textOf(rooms)))).toThrow(message);
  });
});
