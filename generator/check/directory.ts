// Who owns each name in the system. Building it finds the names that have two owners.
import { rules } from '../diagnostics/catalogue.js';
import type { Span } from '../diagnostics/diagnostic.js';
import type { Findings } from '../diagnostics/findings.js';
import { quote } from '../diagnostics/wording.js';
import type { Named } from '../load/nodes.js';
import type { Unit } from '../model/capability.js';
import type { Capability, Collection, Command, Fact, Task, View } from '../model/model.js';
import type { FormerName } from '../model/scope.js';

export interface Owned<T> {
  readonly owner: Capability;
  readonly item: T;
  /** It has a second owner, so nothing can be said of what it provides. */
  contested?: boolean;
}

export interface Directory {
  readonly collections: ReadonlyMap<string, Owned<Collection>>;
  readonly views: ReadonlyMap<string, Owned<View>>;
  readonly facts: ReadonlyMap<string, Owned<Fact>>;
  readonly receivers: ReadonlyMap<string, Owned<Command | Task>>;
  /** Names that may be declared in a part that could not be read, or whose absence has been reported. */
  readonly unread: Set<string>;
}

export function kindOf(receiver: Command | Task): 'command' | 'task' {
  return 'access' in receiver ? 'command' : 'task';
}

function index<T extends Named>(
  capabilities: readonly Capability[],
  itemsOf: (capability: Capability) => readonly T[],
  clash: (first: Owned<T>, second: Owned<T>) => void,
): Map<string, Owned<T>> {
  const owners = new Map<string, Owned<T>>();
  for (const owner of capabilities) {
    for (const item of itemsOf(owner)) {
      const first = owners.get(item.name);
      if (!first) owners.set(item.name, { owner, item });
      else first.contested = true;
      // Two capabilities of one name are probably a copied file. That has been reported, so their members are not.
      if (first && (first.owner === owner || first.owner.name !== owner.name)) clash(first, { owner, item });
    }
  }
  return owners;
}

function checkCapabilities(findings: Findings, capabilities: readonly Capability[]): void {
  const names = new Map<string, Capability>();
  const modules = new Map<string, Capability>();
  for (const capability of capabilities) {
    const { name, at, file, decideModule } = capability;
    const folded = decideModule.normalize().toLowerCase();
    const [first, neighbour] = [names.get(name), modules.get(folded)];
    if (first) {
      const help = 'A capability stands in one file. Rename one, or join the two.';
      findings.report(rules.duplicateName, at, { kind: 'capability', name, first: first.at, help });
    } else if (neighbour) {
      const where = neighbour.decideModule === decideModule ? '' : ' on a disk that ignores case';
      findings.report(rules.unportableName, at, {
        message: `${quote(file.path)} and ${quote(neighbour.file.path)} would share one decide module${where}`,
        help: 'Rename one of the files.',
        related: [{ at: neighbour.at, label: 'the other capability' }],
      });
    }
    names.set(name, first ?? capability);
    modules.set(folded, capability);
  }
}

const KEPT_UNDER_FIRST_NAME: Readonly<Record<FormerName['kind'], string>> = {
  capability: 'A renamed capability keeps its place in the log under its first name',
  collection: "A renamed collection's data stays under its first name",
  fact: 'A renamed fact stays in the log under its first name',
};

function checkFormerNames(findings: Findings, units: readonly Unit[], capabilities: readonly Capability[]): void {
  const live = {
    capability: capabilities,
    collection: capabilities.flatMap(({ collections }) => collections),
    fact: capabilities.flatMap(({ facts }) => facts),
  };
  const taken = new Map<string, Span>();
  for (const [kind, items] of Object.entries(live)) for (const { name, at } of items) taken.set(`${kind} ${name}`, at);
  for (const { kind, name, at } of units.flatMap(({ links }) => links.formerNames)) {
    const first = taken.get(`${kind} ${name}`);
    const help = `${KEPT_UNDER_FIRST_NAME[kind]}, so no other ${kind} may use that name.`;
    if (first) findings.report(rules.duplicateName, at, { kind: `${kind} name`, name, first, help });
    else taken.set(`${kind} ${name}`, at);
  }
}

export function buildDirectory(findings: Findings, units: readonly Unit[]): Directory {
  const capabilities = units.flatMap(({ capability }) => capability ?? []);
  const unique = <T extends Named>(kind: string, itemsOf: (capability: Capability) => readonly T[], help: string) =>
    index(capabilities, itemsOf, (first, { item }) =>
      findings.report(rules.duplicateName, item.at, { kind, name: item.name, first: first.item.at, help }),
    );
  const handled = ({ owner, item }: Owned<Command | Task>): Named & { kind: string; capability: string } => ({
    ...item,
    kind: kindOf(item),
    capability: owner.name,
  });

  checkCapabilities(findings, capabilities);
  unique('query', ({ queries }) => queries, 'A query is asked by its name alone. Rename one.');
  const help = 'A collection has one owner. Rename one, or let the other capability read it with a `shape`.';
  const collections = unique('collection', (each) => each.collections, help);
  checkFormerNames(findings, units, capabilities);
  return {
    collections,
    views: unique('view', ({ views }) => views, 'View names are unique in the whole system. Rename one.'),
    facts: unique(
      'fact',
      ({ facts }) => facts,
      'One capability emits a fact. Rename one, or send that capability a command.',
    ),
    receivers: index<Command | Task>(
      capabilities,
      ({ commands, tasks }) => [...commands, ...tasks],
      (first, second) =>
        findings.report(rules.duplicateCommand, second.item.at, {
          name: first.item.name,
          first: handled(first),
          second: handled(second),
        }),
    ),
    unread: new Set(units.flatMap(({ links }) => [...links.unread])),
  };
}
