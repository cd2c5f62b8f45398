import { expect, test } from 'vitest';
import { renderMap } from '../../../../generator/emit/map/emit.js';
import { tempProject } from '../../../support/project.js';
import { systemOf } from '../../../support/specs.js';
import { SPECS, system } from '../../contract/fixture.js';

const chartsOf = (page: string) => Array.from(page.matchAll(/```mermaid\n([^`]*)\n```/g), ([, chart]) => chart);
const arrowsOf = (chart: string) => chart.match(/^ {2}\w+ (?:-->|==>|-\.).*/gm) ?? [];

test('draws commands, facts, reactions, timers, tasks and views', async () => {
  await expect(renderMap(system)).toMatchFileSnapshot('./map.txt');
});

test('atlas map prints generated/map.md, or one capability with its neighbours', async () => {
  const project = tempProject(SPECS);
  await project.atlas('generate');
  expect(await project.atlas('map')).toMatchObject({ code: 0, stdout: project.read('generated/map.md') });

  const { stdout } = await project.atlas('map', '--capability', 'billing');
  expect(arrowsOf(stdout).map((line) => line.trim())).toEqual([
    'command_Charge --> fact_Charged',
    'command_Book ==> command_Charge',
    'fact_Charged --> on_rooms_Charged',
  ]);
  expect(await project.atlas('map', '--capability', 'biling')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean `billing`?'),
  });
});

test("a large system is drawn as capabilities, in charts within Mermaid's limits", () => {
  const numbers = Array.from({ length: 40 }, (_, at) => at);
  const spec = (own: number) => {
    const reactions = numbers.filter((at) => at < own).map((at) => `Done${at}: { needs: {} }`);
    return `{ capability: part${own}, emits: { Done${own}: {} }, reactions: { ${reactions} } }`;
  };
  const large = systemOf(Object.fromEntries(numbers.map((at) => [`specs/part${at}.yaml`, spec(at)])));
  const charts = chartsOf(renderMap(large));
  expect(new Set(charts.flatMap(arrowsOf)).size).toBe((40 * 39) / 2);
  for (const chart of charts) {
    expect(chart).not.toContain('Done');
    expect(arrowsOf(chart).length).toBeLessThan(500);
    expect(chart.length).toBeLessThan(50_000);
  }
});
