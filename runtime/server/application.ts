import type { Registry } from '../spec/registry.js';

/** The user's code, wherever it comes from. The server and the operator's commands read no project file themselves. */
export interface Application {
  loadRegistry(): Promise<Registry>;
  /** Whether the specs have changed since the code was generated. */
  isStale(): Promise<boolean>;
}

export const STALE = 'generated/ is out of date, so the specs as they stand are not what runs. Run `atlas generate`.';
