// What happened at each step of a story, as text.
import { type Fields, isObject, own } from '../../support/objects.js';
import { oneLine } from '../../support/text.js';
import { shown } from '../expect/match.js';
import { handlerLabel } from './finding.js';
import type { HandledMessage } from './journal.js';
import type { Change } from './ledger.js';

export interface Section {
  readonly title: string;
  /** The index of the first message that was handled in this step. */
  readonly from: number;
}

/** When a step handles many messages, as in a loop, only this many are shown from its start and from its end. */
const SHOWN_AT_EACH_END = 10;
const MOST_EFFECTS = 8;
const VERBS = { fact: 'emits', command: 'sends', timer: 'schedules' } as const;

function describeChange({ collection, key, before, after }: Change): string {
  const name = oneLine(`${collection}/${key}`);
  if (after === undefined) return `removes ${name}`;
  if (!isObject(before) || !isObject(after)) return `writes ${name} ${shown(after)}`;
  const changed = Object.keys({ ...before, ...after }).flatMap((field) => {
    const [was, is] = [before, after].map((record: Fields) => own(record, field));
    return JSON.stringify(was) === JSON.stringify(is) ? [] : [`${oneLine(field)} ${shown(was)} → ${shown(is)}`];
  });
  return `writes ${name}: ${changed.join(', ') || 'no change'}`;
}

function describeHandled({ entry, changes }: HandledMessage, when: string, namesTenants: boolean): string[] {
  const { kind, outcome, reason, produced } = entry;
  const effects = [...changes.map(describeChange), ...produced.map((sent) => `${VERBS[sent.kind]} ${sent.type}`)];
  if (effects.length > MOST_EFFECTS + 1)
    effects.splice(MOST_EFFECTS, Infinity, `… and ${effects.length - MOST_EFFECTS} more`);
  const where = namesTenants && entry.tenant ? ` for ${entry.tenant}` : '';
  // A rejection that `onRejected` follows up is not ignored.
  const isFollowedUp = outcome === 'ignored' && produced.length > 0;
  const ending = kind === 'task' && outcome === 'accepted' ? 'done' : isFollowedUp ? 'rejected' : outcome;
  return [
    `${handlerLabel(entry)}${where}${when}: ${ending}${reason ? ` (${reason})` : ''}`,
    ...effects.map((effect) => `  ${effect}`),
  ];
}

export function renderTrace(sections: readonly Section[], handled: readonly HandledMessage[], start: number): string {
  const namesTenants = new Set(handled.flatMap(({ entry }) => entry.tenant ?? [])).size > 1;
  let clock = start;
  const describe = (message: HandledMessage): string[] => {
    const when = message.at === clock ? '' : ` at ${new Date(message.at).toISOString()}`;
    clock = message.at;
    return describeHandled(message, when, namesTenants);
  };
  const lines = sections.flatMap(({ title, from }, at) => {
    const all = handled
      .slice(from, sections[at + 1]?.from)
      .filter(({ entry, finding }) => entry.kind !== 'projection' || finding);
    const hidden = all.length - 2 * SHOWN_AT_EACH_END;
    const body =
      hidden > 1
        ? [
            ...all.slice(0, SHOWN_AT_EACH_END).flatMap(describe),
            `… ${hidden} more messages …`,
            ...all.slice(-SHOWN_AT_EACH_END).flatMap(describe),
          ]
        : all.flatMap(describe);
    return [title, ...body.map((line) => `    ${line}`)];
  });
  return lines.join('\n');
}
