import { sha256 } from '../../../runtime/spec-entry.js';
import type { Capability, System } from '../../model/model.js';
import { sourceOf } from '../../model/shapes/source.js';
import { DIGEST_LENGTH, digestOfGraph, digestOfMembers } from './digest.js';
import type { ModuleFinder } from './module.js';

/** By name, the digests of each view's projections with what they are given, and of each fact's upgrades. */
export interface Digests {
  readonly views: ReadonlyMap<string, string>;
  readonly facts: ReadonlyMap<string, string>;
}

export const NO_DIGESTS: Digests = { views: new Map(), facts: new Map() };

export function digestsOf({ capabilities }: System, finder: ModuleFinder): Digests {
  const digests = { views: new Map<string, string>(), facts: new Map<string, string>() };
  const declared = new Map(capabilities.flatMap(({ facts }) => facts.map((fact) => [fact.name, fact])));
  for (const { views, facts, decideModule } of capabilities) {
    const upgraded = facts.filter(({ upgrades }) => upgrades.length > 0);
    const entry = views.length + upgraded.length > 0 && finder.find(decideModule);
    if (!entry) continue;
    const graph = finder.graphOf(entry);
    const digest = (paths: readonly string[][]): string => digestOfMembers(graph, entry, paths);
    for (const { name } of upgraded) digests.facts.set(name, digest([['upgrades', name]]));
    for (const { name, on } of views) {
      const keys = on.flatMap(({ key }) => (key.kind === 'fn' ? [['keys', key.name]] : []));
      const code = digest([...on.map((projection) => ['views', name, projection.name]), ...keys]);
      const sources = on.map((projection) => {
        const fact = declared.get(projection.name);
        return fact && sourceOf(fact, projection.needs);
      });
      digests.views.set(name, sha256(JSON.stringify([code, sources])).slice(0, DIGEST_LENGTH));
    }
  }
  return digests;
}

/** One digest of every decide and tasks module, with the local files that they load. */
export function digestOfSystem({ capabilities }: System, finder: ModuleFinder): string {
  const pathsOf = ({ decideModule, tasksModule, tasks }: Capability): string[] =>
    tasks.length > 0 ? [decideModule, tasksModule] : [decideModule];
  const entries = capabilities.flatMap(pathsOf).map((path) => finder.find(path));
  return sha256(entries.map((entry) => entry && digestOfGraph(finder.graphOf(entry))).join());
}
