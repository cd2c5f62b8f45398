import { closest, type ScopedShape, TIMERS } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { Wording } from '../diagnostics/diagnostic.js';
import type { Findings } from '../diagnostics/findings.js';
import { declaredHere, quote, suggestion } from '../diagnostics/wording.js';
import type { Entry, Named } from '../load/nodes.js';
import type { Capability, Collection, Command, Query, System, Task } from '../model/model.js';
import { actorShape } from '../model/shared.js';
import { ADD_TENANCY, readTenant } from '../model/tenancy.js';

interface Kinds {
  readonly command: Command;
  readonly query: Query;
  readonly task: Task;
  readonly collection: Collection;
}

export interface Owned<Member> {
  readonly capability: Capability;
  readonly member: Member;
}

const STEP_FOR = { command: 'dispatch', query: 'query', task: 'task' } as const;

/** Looks up the names that steps use, and reports the unknown ones. With no system it finds and reports nothing. */
export class Members {
  readonly actor: ScopedShape | undefined;
  private readonly byKind: { readonly [Kind in keyof Kinds]: ReadonlyMap<string, Owned<Kinds[Kind]>> };

  constructor(
    private readonly findings: Findings,
    private readonly system: System | undefined,
  ) {
    const index = <Member extends { name: string }>(
      membersOf: (capability: Capability) => readonly Member[],
    ): Map<string, Owned<Member>> =>
      new Map(
        system?.capabilities.flatMap((capability) =>
          membersOf(capability).map((member) => [member.name, { capability, member }] as const),
        ),
      );
    this.actor = system && actorShape(system.actor);
    this.byKind = {
      command: index(({ commands }) => commands),
      query: index(({ queries }) => queries),
      task: index(({ tasks }) => tasks),
      collection: index(({ collections }) => collections),
    };
  }

  find<Kind extends keyof Kinds>(kind: Kind, named: Named | undefined): Owned<Kinds[Kind]> | undefined {
    if (!named || !this.system) return undefined;
    const { name, at } = named;
    const found = this.byKind[kind].get(name);
    if (found) return found;
    const wording = this.otherKind(kind, name) ?? {
      message: `no capability has a ${kind} ${quote(name)}`,
      help: suggestion(name, this.byKind[kind].keys()),
    };
    return this.findings.once(`${kind} ${name} ${at.file.path}`, rules.unknownInStep.at(at, wording));
  }

  /** A `tenant` on a scenario or, with `capability`, on a step that reaches that one. */
  tenant(entry: Entry | undefined, capability?: Capability): string | undefined {
    if (!entry) return undefined;
    const { findings, system } = this;
    if (system && !system.tenancy) {
      const message = '`tenant` has no meaning in a project without `tenancy:`';
      return findings.report(rules.needsTenancy, entry.at, { message, help: `Remove it, or ${ADD_TENANCY}.` });
    }
    if (capability && !capability.perTenant) {
      const message = `${quote(capability.name)} is global, so this step has no tenant`;
      return findings.report(rules.needsTenancy, entry.at, { message, help: 'Remove `tenant`.' });
    }
    return readTenant(findings, entry);
  }

  /** The capability or `$timers` that was meant. */
  party({ name, at }: Named): string {
    const parties = [...(this.system?.capabilities.map((capability) => capability.name) ?? []), TIMERS];
    if (!this.system || parties.includes(name)) return name;
    const owner = (this.byKind.command.get(name) ?? this.byKind.task.get(name))?.capability.name;
    const help = owner
      ? `A capability gets its messages in order, so it is held as a whole: write ${quote(owner)}.`
      : suggestion(name, parties);
    const diagnostic = rules.unknownInStep.at(at, { message: `there is no capability ${quote(name)}`, help });
    this.findings.once(`capability ${name} ${at.file.path}`, diagnostic);
    return owner ?? closest(name, parties) ?? name;
  }

  private otherKind(kind: keyof Kinds, name: string): Wording | undefined {
    const describe = (other: string): string => `${quote(name)} is a ${other}, not a ${kind}`;
    for (const other of kind === 'collection' ? [] : (['command', 'query', 'task'] as const)) {
      const at = this.byKind[other].get(name)?.member.at;
      const help = `Write ${quote(`${STEP_FOR[other]}: ${name}`)}.`;
      if (at) return { message: describe(other), help, related: declaredHere(at) };
    }
    const isView = kind === 'collection';
    const declared = this.system?.capabilities
      .flatMap(({ views, facts }): readonly Named[] => (isView ? views : facts))
      .find((member) => member.name === name);
    return (
      declared && {
        message: describe(isView ? 'view' : 'fact'),
        help: isView ? 'Look at its rows through a `query` step.' : 'Dispatch the command that emits it.',
        related: declaredHere(declared.at),
      }
    );
  }
}
