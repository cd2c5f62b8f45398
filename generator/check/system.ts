import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { Findings } from '../diagnostics/findings.js';
import type { Unit } from '../model/capability.js';
import { isFieldCause } from '../model/shapes/inspect.js';
import { checkCycles } from './cycles.js';
import { buildDirectory } from './directory.js';
import { checkLinks } from './links.js';
import { checkStrays } from './strays.js';

/** The units' own diagnostics, with those of the checks that need more than one file. */
export function checkSystem(units: readonly Unit[]): Diagnostic[] {
  const findings = new Findings();
  const explained = findings.within(() => {
    const directory = buildDirectory(findings, units);
    for (const { capability, links } of units) if (capability) checkStrays(findings, directory, capability, links);
    return units.map(({ capability, links }) => capability && checkLinks(findings, directory, capability, links));
  });
  checkCycles(
    findings,
    units.flatMap(({ capability }) => capability ?? []),
  );
  // A field that several files miss in one shape is one mistake.
  const all = new Findings();
  for (const [at, { causes }] of units.entries()) {
    for (const [cause, diagnostic] of causes) {
      if (!explained?.[at]?.has(cause)) all.adopt(isFieldCause(cause) ? cause : `${at} ${cause}`, diagnostic);
    }
  }
  for (const [cause, diagnostic] of findings.byCause) all.adopt(cause, diagnostic);
  return all.list();
}
