// Checks what a capability reads, needs and sends against what the other side declares.

import { closest } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { Findings } from '../diagnostics/findings.js';
import { declaredHere, quote, suggestion } from '../diagnostics/wording.js';
import type { Named } from '../load/nodes.js';
import type { Capability } from '../model/model.js';
import { PASCAL } from '../model/names.js';
import type { Claim, Links, SendClaim } from '../model/scope.js';
import { checkNotSensitive } from '../model/sensitive.js';
import { locate, spellFields } from '../model/shapes/inspect.js';
import { type Directory, kindOf } from './directory.js';
import { checkLookup } from './lookups.js';
import { type Counterpart, checkFit, lackingHelp, misfitsOf } from './misfits.js';
import { unknownCollection } from './strays.js';

/** A name is not reported as unknown if it may be in an unreadable part, or was reported for its spelling. */
function isExcused({ unread }: Directory, { name }: Named): boolean {
  return unread.has(name) || !PASCAL.pattern.test(name);
}

function recordFor(
  findings: Findings,
  directory: Directory,
  capability: Capability,
  claim: Claim,
): Counterpart | undefined {
  const found = directory.collections.get(claim.name);
  const unknown = found ? undefined : unknownCollection(directory, capability, claim);
  if (unknown) findings.once(`collection ${claim.name}`, unknown);
  if (!found || found.contested) return undefined;
  return { title: `the collection ${quote(claim.name)}`, at: found.item.at, shape: found.item.record, isRecord: true };
}

function factFor(findings: Findings, directory: Directory, claim: Claim): Counterpart | undefined {
  const { name, at } = claim;
  const found = directory.facts.get(name);
  if (found)
    return found.contested
      ? undefined
      : { title: `the fact ${quote(name)}`, at: found.item.at, shape: found.item.payload };
  if (isExcused(directory, claim)) return undefined;
  const otherwise = directory.receivers.has(name)
    ? 'It is a command. Name a fact that its handler emits.'
    : 'Declare it under `emits:` in the capability where it happens.';
  const renamed = [...directory.facts.values()].find(({ item }) => item.renamedFrom === name)?.item.name;
  const help = renamed
    ? `It is now called ${quote(renamed)}. Use that name here.`
    : suggestion(name, directory.facts.keys(), otherwise);
  return findings.once(`fact ${name}`, rules.unknownFact.at(at, { name, help }));
}

/** Gives the causes that its findings explain, as `checkFit` does. */
function checkSend(findings: Findings, directory: Directory, claim: SendClaim): string[] {
  const { name, at, form, shape } = claim;
  const found = directory.receivers.get(name);
  const receiver = found?.contested ? undefined : found?.item;
  const carrier =
    form === 'onFailure' ? `the input that \`onFailure\` sends to ${quote(name)}` : `the sent command ${quote(name)}`;
  if (form === 'onRejected' && receiver && !('access' in receiver && receiver.access === 'internal')) {
    findings.report(rules.badOnRejected, at, {
      message: `${quote(name)} follows a rejection, so it must be an \`internal\` command`,
      help:
        'access' in receiver
          ? 'Give it `access: internal`, so that no caller can claim a rejection that never happened.'
          : 'Name a command that sends this task.',
      related: declaredHere(receiver.at),
    });
    return [];
  }
  // The payload has been checked for sensitive fields where it is first sent.
  if (form !== 'onRejected') checkNotSensitive(findings, shape, at, carrier, receiver?.input);
  if (!found && !(form === 'onFailure' ? directory.unread.has(name) : isExcused(directory, claim))) {
    const otherwise = directory.facts.has(name)
      ? 'It is a fact, which is emitted and not sent.'
      : 'Declare it under `commands:` or `tasks:` in the capability that should handle it.';
    const near = directory.receivers.get(closest(name, directory.receivers.keys()) ?? '');
    findings.once(`receiver ${name}`, {
      ...rules.unhandledSend.at(at, { name, help: suggestion(name, directory.receivers.keys(), otherwise) }),
      ...(near && { related: [{ at: near.item.at, label: 'a similar name' }] }),
    });
  }
  if (!found) return [`unsent ${closest(name, directory.receivers.keys())}`];
  if (!receiver || form === 'own') return [];
  const other = { title: `the ${kindOf(receiver)} ${quote(name)}`, at: receiver.at, shape: receiver.input };
  if (form !== 'bare')
    return checkFit(findings, claim, other, 'sender', form === 'declared' && shape.shape.kind !== 'ref');
  if (misfitsOf(claim, other, 'sender').length > 0) {
    findings.report(rules.contractMisfit, at, {
      message: `${other.title} belongs to another capability, so \`sends\` must give its payload`,
      help: `Declare what you send:\n${name}: ${spellFields(receiver.input)}`,
      related: declaredHere(receiver.at),
    });
  }
  return [];
}

function checkTimer(findings: Findings, directory: Directory, { name, at }: Named): void {
  const found = directory.receivers.get(name);
  if (!found || found.contested || !('access' in found.item) || found.item.access === 'internal') return;
  findings.once(
    `timer ${name}`,
    rules.badTimer.at(at, {
      message: `${quote(name)} is scheduled, so it must be \`internal\``,
      help: 'Give it `access: internal`, so that no caller can fire it early. If callers need it too, make that a second command.',
      related: [{ at: found.item.at, label: 'callers can reach it' }],
    }),
  );
}

function checkRejectable(findings: Findings, directory: Directory, { name, at }: Named): void {
  const found = directory.receivers.get(name);
  if (!found || found.contested || 'access' in found.item) return;
  findings.report(rules.badOnRejected, at, {
    message: `${quote(name)} is a task, which never rejects`,
    help: 'Remove this entry, and give the task an `onFailure`.',
    related: declaredHere(found.item.at),
  });
}

/** Gives the causes in the capability's own file that these findings explain better. */
export function checkLinks(
  findings: Findings,
  directory: Directory,
  capability: Capability,
  links: Links,
): Set<string> {
  const providers = new Map([
    ...links.shapes.map((claim) => [claim, recordFor(findings, directory, capability, claim)] as const),
    ...links.needs.map((claim) => [claim, factFor(findings, directory, claim)] as const),
  ]);
  const explained: string[] = [];
  const unsatisfied = new Set<Claim>();
  for (const [claim, provider] of providers) {
    const errors = findings.errors;
    if (provider) explained.push(...checkFit(findings, claim, provider, 'reader', claim.shape.shape.kind !== 'ref'));
    if (findings.errors > errors) unsatisfied.add(claim);
  }
  for (const { of, segments, at } of links.extras) {
    const provider = providers.get(of);
    if (!provider || unsatisfied.has(of) || locate(provider.shape, segments).shape) continue;
    const message = `${provider.title} has no field ${quote(String(segments.at(-1)))}`;
    const related = declaredHere(provider.at);
    findings.report(rules.valueMisfit, at, { message, help: lackingHelp(provider.shape, segments), related });
  }
  for (const claim of links.sends) explained.push(...checkSend(findings, directory, claim));
  for (const timer of links.timers) checkTimer(findings, directory, timer);
  for (const sent of links.rejectable) checkRejectable(findings, directory, sent);
  for (const lookup of links.lookups) checkLookup(findings, directory, lookup);
  return new Set(explained);
}
