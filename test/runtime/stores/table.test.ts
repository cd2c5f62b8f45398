import { expect, it } from 'vitest';
import { viewTable } from '../../../runtime/stores/table.js';
import { systemOf } from '../../support/specs.js';

function nameOf({
  row = 'id: string, size: enum(s | m), tags: [string]',
  indexes = '[[size], [id, size]]',
  version = 1,
}) {
  const spec = `
capability: a
shapes: { Size: { $type: enum(m | s), $doc: How big. } }
emits: { Made: { id: string } }
views:
  things: { row: { ${row} }, key: id, version: ${version}, indexes: ${indexes}, on: { Made: { needs: { id: string }, key: fact.id } } }`;
  return viewTable(systemOf({ 'specs/a.yaml': spec }).capabilities[0].views[0]).name;
}

it("keeps a view's table through edits that change nothing", () => {
  expect(nameOf({ row: 'tags: [string], size: Size, id: string', indexes: '[[size desc]]' })).toBe(nameOf({}));
});

it('gives a changed view a new table', () => {
  const changes = [{}, { version: 2 }, { row: 'id: string, size: Size | null, tags: [string]' }];
  expect(new Set(changes.map(nameOf)).size).toBe(changes.length);
});
