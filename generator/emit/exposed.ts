import type { Capability, Command, Query } from '../model/model.js';

export interface Exposed {
  readonly commands: readonly Command[];
  readonly queries: readonly Query[];
}

/** The commands and queries that a request can reach. */
export function exposedBy({ commands, queries }: Capability): Exposed {
  const isExposed = ({ access }: Command | Query): boolean => access !== 'internal';
  return { commands: commands.filter(isExposed), queries: queries.filter(isExposed) };
}
