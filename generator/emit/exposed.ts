import type { Capability, Command, Query } from '../model/model.js';

/** The commands and queries that a request can reach. */
export function exposedBy({ commands, queries }: Capability): Pick<Capability, 'commands' | 'queries'> {
  const isExposed = ({ access }: Command | Query): boolean => access !== 'internal';
  return { commands: commands.filter(isExposed), queries: queries.filter(isExposed) };
}
