// The messages for a `shape`, `needs` or sent payload that does not fit what the other capability declares.

import { closest, holds, type Misfit, misfits, type ScopedShape } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { Span, Wording } from '../diagnostics/diagnostic.js';
import type { Findings } from '../diagnostics/findings.js';
import { SPEC_LIMITS } from '../diagnostics/limits.js';
import { listOf, quote } from '../diagnostics/wording.js';
import type { Claim } from '../model/scope.js';
import { fieldCause, fieldNames, isUnknown, locate, spell } from '../model/shapes/inspect.js';

/** The other side of a claim. */
export interface Counterpart {
  /** "the fact `CopyLent`" */
  readonly title: string;
  readonly at: Span;
  readonly shape: ScopedShape;
  /** Only a record may hold a sensitive field. Another check reports one in a fact or a command. */
  readonly isRecord?: boolean;
}

function siblingsOf(scoped: ScopedShape, segments: readonly (string | number)[]): string[] {
  const { shape } = locate(scoped, segments.slice(0, -1));
  return shape ? fieldNames(shape, scoped.named) : [];
}

/** For a field that the other side lacks. */
export function lackingHelp(theirs: ScopedShape, segments: readonly (string | number)[]): string {
  const fields = siblingsOf(theirs, segments);
  const near = closest(String(segments.at(-1)), fields);
  if (near) return `Did you mean ${quote(near)}?`;
  return `Remove it here, or add it there. ${fields.length > 0 ? `It has ${listOf(new Set(fields))}.` : 'It has no fields.'}`;
}

function readerWords(misfit: Misfit, field: string, { title, shape }: Counterpart): Wording {
  const { problem, producer, segments } = misfit;
  const provided = quote(producer ? spell(producer) : '');
  const name = segments.at(-1) ?? '';
  switch (problem) {
    case 'missing':
      return { message: `${title} has no field ${field}`, help: lackingHelp(shape, segments) };
    case 'optional':
      return {
        message: `${field} is optional in ${title}, but required here`,
        help: `Write ${quote(`${name}?`)}, and handle its absence.`,
      };
    case 'nullable':
      return {
        message: `${field} may be null in ${title}, but not here`,
        help: `Declare it as ${provided}, and handle null.`,
      };
    case 'sensitive-dropped':
      return {
        message: `${field} is sensitive in ${title}, and a reader cannot drop the mark`,
        help: 'Put `sensitive` before its shape here, or add `$sensitive: true`.',
      };
    default:
      return {
        message: `in ${title}, ${field} ${misfit.message}`,
        help:
          problem === 'variant'
            ? 'Declare every variant that the other side has.'
            : `Accept here all that it may be: ${provided}.`,
      };
  }
}

function senderWords(misfit: Misfit, field: string, { title, shape }: Counterpart): Wording {
  const { problem, consumer, segments } = misfit;
  const wanted = consumer ? spell(consumer) : '…';
  switch (problem) {
    case 'missing':
      return {
        message: `${title} requires ${field}, which is not sent`,
        help: `Add ${quote(`${segments.at(-1)}: ${wanted}`)} to what is sent.`,
      };
    case 'surplus':
      return { message: `${title} has no field ${field}, and would refuse it`, help: lackingHelp(shape, segments) };
    case 'optional':
      return {
        message: `${title} requires ${field}, which is optional here`,
        help: 'Remove the `?` here, or add one there.',
      };
    default:
      return {
        message: `as sent to ${title}, ${field} ${misfit.message}`,
        help: `Send only what it accepts, ${quote(wanted)}, or widen its input.`,
      };
  }
}

function isUnjudgeable({ producer, consumer }: Misfit): boolean {
  return [producer, consumer].some((shape) => shape && isUnknown(shape));
}

/** A misspelt field is both surplus and missing, and is one mistake. */
function withoutEchoes(found: readonly Misfit[], theirs: ScopedShape): Misfit[] {
  const meant = new Set(
    found
      .filter(({ problem }) => problem === 'surplus')
      .map(({ segments }) =>
        [...segments.slice(0, -1), closest(segments.at(-1) ?? '', siblingsOf(theirs, segments))].join('\0'),
      ),
  );
  return found.filter(({ problem, segments }) => problem !== 'missing' || !meant.has(segments.join('\0')));
}

export function misfitsOf(claim: Claim, other: Counterpart, role: 'reader' | 'sender'): Misfit[] {
  // An `$open` receiver would drop a field that a handler sent. A task's input is only passed on to `onFailure`.
  const surplus = 'form' in claim && claim.form === 'onFailure' ? 'refuse' : 'exact';
  const all =
    role === 'reader' ? misfits(other.shape, claim.shape, 'drop') : misfits(claim.shape, other.shape, surplus);
  const found = all.slice(0, SPEC_LIMITS.mistakes);
  if (found.length === 0) return found;
  const doubtful = holds(claim.shape, isUnknown) || holds(other.shape, isUnknown);
  const hidden = (misfit: Misfit): boolean =>
    [claim.shape, other.shape].some((side) => isUnknown(locate(side, misfit.segments).shape ?? side.shape));
  const certain = doubtful
    ? found.filter((misfit) => !isUnjudgeable(misfit) && !hidden(misfit) && misfit.problem !== 'variant')
    : found;
  const relevant = certain.filter(({ problem }) => other.isRecord || problem !== 'sensitive-dropped');
  return role === 'reader' ? relevant : withoutEchoes(relevant, other.shape);
}

/** A field that two sides spell differently. The typo may be on either side. */
interface Slip {
  /** The field as the other side spells it. */
  readonly meant: readonly string[];
  /** The causes of each side lacking the other's spelling. */
  readonly mine: string;
  readonly theirs: string;
}

function slipOf({ segments }: Misfit, claim: Claim, other: Counterpart): Slip | undefined {
  const [parent, name] = [segments.slice(0, -1), segments.at(-1) ?? ''];
  const meant = closest(name, siblingsOf(other.shape, segments));
  const [mine, theirs] = [claim, other].map(({ shape }) => locate(shape, parent).shape);
  if (!meant || !mine || !theirs) return undefined;
  return { meant: [...parent, meant], mine: fieldCause(mine, meant), theirs: fieldCause(theirs, name) };
}

/**
 * Gives the causes, in the claim's own file, that its findings explain.
 * `pointAtFields` is false where the fields are declared elsewhere, as in a named shape, and so are not at fault.
 */
export function checkFit(
  findings: Findings,
  claim: Claim,
  other: Counterpart,
  role: 'reader' | 'sender',
  pointAtFields: boolean,
): string[] {
  const explained: string[] = [];
  for (const misfit of misfitsOf(claim, other, role)) {
    const field = misfit.path ? quote(misfit.path) : 'the value';
    const words = (role === 'reader' ? readerWords : senderWords)(misfit, field, other);
    const mine = locate(claim.shape, misfit.segments).at;
    const slip = misfit.problem === (role === 'reader' ? 'missing' : 'surplus') && slipOf(misfit, claim, other);
    const theirs = locate(other.shape, slip ? slip.meant : misfit.segments);
    const at = (pointAtFields && mine) || claim.shapeAt;
    const related = [
      ...(mine && mine !== at ? [{ at: mine, label: 'the field on this side' }] : []),
      { at: theirs.at ?? other.at, label: theirs.shape ? 'declared here' : 'not among these fields' },
    ];
    if (slip) explained.push(slip.mine);
    findings.once(
      slip ? findings.unite(slip.theirs, slip.mine) : `fit ${at.file.path} ${at.start} ${other.title} ${misfit.path}`,
      rules.contractMisfit.at(at, { ...words, related }),
    );
  }
  return explained;
}
