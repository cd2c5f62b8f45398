import { expect, test } from 'vitest';
import { analyse } from '../../../generator/compile.js';
import { tempProject } from '../../support/project.js';

test('an ending in upper case is read', async () => {
  const project = tempProject({
    'specs/common.shapes.YML': 'shapes: { Pong: { ok: boolean } }',
    'specs/Ping.YAML': 'capability: ping\nqueries: { Ping: { access: public, output: Pong } }',
  });
  expect((await project.atlas('generate')).code).toBe(0);
  expect(project.list('specs')).toContain('specs/Ping.decide.ts');
});

test.each(['c#/a.yaml', 'why?.yaml', 'a%20b.yaml', 'a\\b.yaml'])('%s is refused', (name) => {
  const { diagnostics } = analyse([{ path: `specs/${name}`, text: 'capability: a' }]);
  expect(diagnostics.map(({ code }) => code)).toEqual(['ATLAS046']);
});
