import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { Findings } from '../diagnostics/findings.js';
import type { Unit } from '../model/capability.js';
import { checkCycles } from './cycles.js';
import { buildDirectory } from './directory.js';
import { checkLinks } from './links.js';
import { checkStrays } from './strays.js';

/** The checks that need more than one file. */
export function checkSystem(units: readonly Unit[]): Diagnostic[] {
  const findings = new Findings();
  const directory = buildDirectory(findings, units);
  for (const { capability, links } of units) if (capability) checkStrays(findings, directory, capability, links);
  for (const { capability, links } of units) if (capability) checkLinks(findings, directory, capability, links);
  checkCycles(
    findings,
    units.flatMap(({ capability }) => capability ?? []),
  );
  return findings.list();
}
