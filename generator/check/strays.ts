// Names that a capability uses as its own, and does not declare.

import { closest } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { Findings } from '../diagnostics/findings.js';
import { quote, suggestion } from '../diagnostics/wording.js';
import type { Named } from '../load/nodes.js';
import type { Capability } from '../model/model.js';
import type { Links, Stray } from '../model/scope.js';
import { spellFields } from '../model/shapes/inspect.js';
import type { Directory, Owned } from './directory.js';

function namesOf(items: readonly Named[]): string[] {
  return items.map(({ name }) => name);
}

function declaredBy({ owner, item }: Owned<Named>): Pick<Diagnostic, 'related'> {
  return { related: [{ at: item.at, label: `declared by ${quote(owner.name)}` }] };
}

export function unknownCollection(
  directory: Directory,
  capability: Capability,
  { name, at }: Named,
): Diagnostic | undefined {
  if (directory.unread.has(name)) return undefined;
  const near = closest(name, namesOf(capability.collections)) ?? closest(name, directory.collections.keys());
  const misspelt = near && !directory.views.has(near);
  const help =
    directory.views.has(name) && !misspelt
      ? `It is a view: write ${quote(`view: ${name}`)}.`
      : suggestion(name, near ? [near] : [], 'Declare it under `owns:`.');
  const similar = misspelt ? directory.collections.get(near) : undefined;
  const wording = { message: `there is no collection ${quote(name)}`, help };
  return rules.unknownName.at(at, { ...wording, ...(similar && declaredBy(similar)) });
}

function strayRead(directory: Directory, capability: Capability, stray: Stray): Diagnostic | undefined {
  const found = directory.collections.get(stray.name);
  if (!found) return unknownCollection(directory, capability, stray);
  // No `shape` would mend this one, which the check of tenants reports.
  if (found.owner.perTenant && !capability.perTenant) return undefined;
  const owned = `the collection ${quote(stray.name)} belongs to the capability ${quote(found.owner.name)}`;
  const wording =
    stray.use === 'page'
      ? {
          message: `${owned}, so it cannot be paged here`,
          help: "Read its records by key, or build a view here from its owner's facts.",
        }
      : {
          message: `${owned}, so this read needs a \`shape\``,
          help: `Add one with just the fields that you use, out of:\nshape: ${spellFields(found.item.record)}`,
        };
  return rules.badRead.at(stray.at, { ...wording, ...declaredBy(found) });
}

function strayView(directory: Directory, capability: Capability, { name, at }: Stray): Diagnostic {
  const found = directory.views.get(name);
  if (found) {
    const message = `the view ${quote(name)} belongs to ${quote(found.owner.name)}, and a capability reads only its own`;
    return rules.badRead.at(at, { message, help: 'Build a view here from the same facts.', ...declaredBy(found) });
  }
  const otherwise = directory.collections.has(name)
    ? `It is a collection: write ${quote(`from: ${name}`)}.`
    : 'Declare it under `views:`.';
  return rules.unknownName.at(at, {
    message: `this capability has no view ${quote(name)}`,
    help: suggestion(name, namesOf(capability.views), otherwise),
  });
}

function strayWrite(directory: Directory, capability: Capability, { name, at }: Stray): Diagnostic {
  const found = directory.collections.get(name);
  const message = `${quote(capability.name)} does not own ${found ? 'the' : 'a'} collection ${quote(name)}, so it cannot change it`;
  if (found) {
    const help = `Send ${quote(found.owner.name)} a command, or emit a fact that it reacts to.`;
    return rules.foreignWrite.at(at, { message, help, ...declaredBy(found) });
  }
  const otherwise = directory.views.has(name)
    ? 'It is a view, which only its projections write.'
    : 'Declare it under `owns:`.';
  return rules.foreignWrite.at(at, { message, help: suggestion(name, namesOf(capability.collections), otherwise) });
}

function strayFact(directory: Directory, capability: Capability, { name, at }: Stray): Diagnostic {
  const found = directory.facts.get(name);
  const message = `the fact ${quote(name)} is missing from the capability's \`emits\``;
  if (found) {
    const help = `Only ${quote(found.owner.name)} may emit it. Send that capability a command, or declare a fact of your own.`;
    return rules.unknownName.at(at, { message, help, ...declaredBy(found) });
  }
  const renamed = capability.facts.find(({ renamedFrom }) => renamedFrom === name);
  if (renamed)
    return rules.unknownName.at(at, { message, help: `It is now called ${quote(renamed.name)}. Use that name here.` });
  // This keeps the fact's reactions and views from reporting it again.
  directory.unread.add(name);
  return rules.unknownName.at(at, {
    message,
    help: suggestion(name, namesOf(capability.facts), 'Add it to the top-level `emits`, with its payload.'),
  });
}

const EXPLANATIONS = { read: strayRead, page: strayRead, view: strayView, write: strayWrite, emit: strayFact };

export function checkStrays(findings: Findings, directory: Directory, capability: Capability, links: Links): void {
  for (const stray of links.strays) {
    if (links.unread.has(stray.name)) continue;
    const diagnostic = EXPLANATIONS[stray.use](directory, capability, stray);
    if (!diagnostic) continue;
    // Each read without a `shape` is a mistake of its own, while a name that nobody owns is one mistake.
    if (diagnostic.code === rules.badRead.code) findings.add(diagnostic);
    else if (stray.use !== 'view' && stray.use !== 'emit' && !directory.collections.has(stray.name))
      findings.once(`collection ${stray.name}`, diagnostic);
    else findings.once(`${capability.file.path} ${stray.use} ${stray.name}`, diagnostic);
  }
}
