// What a `contract.yaml` holds, key for key. `atlas diff` compares two sets of these: one made from the working
// specs, the other read back from files that an earlier version of Atlas may have written.
import type { Access, Json, ScopedShape } from '../../runtime/spec-entry.js';

export type Table<T> = ReadonlyMap<string, T>;

interface Described {
  readonly intent?: string;
}

export interface Upgraded {
  /** Left out while it is 1. */
  readonly version?: number;
  /** The shapes of earlier versions, oldest first. */
  readonly upgrades: readonly { readonly from: ScopedShape }[];
}

/** Keys and filters are held as the spec spells them, since they are only shown and compared. */
export interface ReadContract {
  readonly from?: string;
  readonly view?: string;
  readonly key?: Json;
  readonly checked?: boolean;
  readonly where: Table<Json>;
  readonly order: readonly string[];
  readonly after?: string;
  readonly limit?: Json;
  readonly offset?: Json;
  readonly count?: boolean;
  readonly shape?: ScopedShape;
}

export interface Reader extends Described {
  readonly reads: Table<ReadContract>;
}

export interface Effects {
  readonly emits: readonly string[];
  readonly sends: readonly string[];
  readonly schedules: readonly string[];
}

export interface Operation extends Reader {
  readonly access: Access;
  readonly input: ScopedShape;
  readonly output?: ScopedShape;
  /** HTTP status by rejection code. */
  readonly rejects: Table<number>;
}

export interface CommandContract extends Operation, Effects, Upgraded {
  readonly every?: { readonly cron: string; readonly zone: Json };
}

export interface QueryContract extends Operation {
  readonly fresh?: boolean;
}

export interface ReactionContract extends Reader, Effects {
  readonly needs: ScopedShape;
  readonly rejects: readonly string[];
}

export interface TaskContract extends Reader, Upgraded {
  readonly input: ScopedShape;
  readonly sends: readonly string[];
  readonly attempts: number;
  readonly timeout: string;
  readonly onFailure?: string;
}

export interface CollectionContract extends Described, Upgraded {
  readonly renamedFrom?: string;
  readonly record: ScopedShape;
  readonly indexes: readonly (readonly string[])[];
}

export interface FactContract extends Upgraded {
  readonly payload: ScopedShape;
}

export interface ViewContract extends Described {
  readonly version?: number;
  readonly key: string;
  readonly row: ScopedShape;
  readonly indexes: readonly (readonly string[])[];
  readonly on: Table<{ readonly key: Json; readonly needs: ScopedShape }>;
}

export interface Contract extends Described {
  readonly capability: string;
  readonly retired: readonly string[];
  readonly actor?: ScopedShape;
  readonly owns: Table<CollectionContract>;
  readonly emits: Table<FactContract>;
  /** Only what other capabilities handle: the payload of its own command or task is that one's input. */
  readonly sends: Table<ScopedShape>;
  readonly commands: Table<CommandContract>;
  readonly queries: Table<QueryContract>;
  readonly reactions: Table<ReactionContract>;
  readonly tasks: Table<TaskContract>;
  readonly views: Table<ViewContract>;
}

export const CONTRACT_FILE = 'contract.yaml';
