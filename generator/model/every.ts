import { Cron } from 'croner';
import { closest, parse } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { Findings } from '../diagnostics/findings.js';
import { quote } from '../diagnostics/wording.js';
import { type Entry, textOf, type YamlNode } from '../load/nodes.js';
import { readInt, readString, wrongValue } from '../load/readers.js';
import { Block } from './block.js';
import { EVERY, EVERY_FORM } from './language/members.js';
import type { Command } from './model.js';

const WIDEST_OFFSET = 18 * 60;
/** Every zone is a whole number of quarter hours from UTC, so any other number was not meant as minutes. */
const OFFSET_STEP = 15;
/** The second, minute, hour, day, month and weekday. */
const CRON_RANGES = [
  [0, 59],
  [0, 59],
  [0, 23],
  [1, 31],
  [1, 12],
  [0, 6],
] as const;

function ticks(cron: string): boolean {
  try {
    // Croner would take text with a colon for a single date. A fixed start makes the result the same every day.
    return !cron.includes(':') && new Cron(cron, { utcOffset: 0 }).nextRun(new Date(0)) !== null;
  } catch {
    return false;
  }
}

/** The same expression with each step that starts at one value, as in `0/5`, spelled over a range. */
function withRangedSteps(cron: string): string {
  const fields = cron.trim().split(/\s+/);
  const ranges = fields.length === 5 ? CRON_RANGES.slice(1) : CRON_RANGES;
  const respelt = fields.map((field, at) => {
    const [lowest, highest] = ranges[at] ?? [];
    return field.replace(/(?<=^|,)(\d*)\//g, (_, start) =>
      start === '' || Number(start) === lowest ? '*/' : `${start}-${highest}/`,
    );
  });
  return respelt.join(' ');
}

function readCron(findings: Findings, node: YamlNode | undefined): string | undefined {
  const cron = readString(findings, node, '`cron`');
  if (!node || cron === undefined || ticks(cron)) return cron;
  const meant = withRangedSteps(cron);
  if (ticks(meant)) {
    const message = 'a step in a cron expression follows `*` or a range';
    return findings.report(rules.badSchedule, node.at, { message, help: `Write ${quote(`'${meant}'`)}.` });
  }
  return findings.report(rules.badSchedule, node.at, {
    message: `${quote(cron)} is not a cron expression that matches any time`,
    help: "Give the minute (0-59), hour (0-23), day (1-31), month (1-12) and weekday (0-7): '0 3 * * *' is 03:00 every day.",
  });
}

/** The minutes east of UTC that `+0200`, `-5`, `+5.5` or `UTC+05:30` stands for, read as hours and minutes. */
function clockOffset(text: string): number | undefined {
  const [, sign, hours, minutes, fraction] = /^(?:UTC|GMT)? ?([-+]?)(\d\d?)(?::?([0-5]\d)|(\.\d+))?$/i.exec(text) ?? [];
  const size = Number(`${hours}${fraction ?? ''}`) * 60 + Number(minutes ?? 0);
  return size <= WIDEST_OFFSET && size % OFFSET_STEP === 0 ? (sign === '-' ? -size : size) : undefined;
}

function adviceOnOffset(text: string): string {
  const minutes = clockOffset(text);
  if (minutes === undefined) return 'Give an IANA name such as `Europe/Paris`, or minutes east of UTC.';
  const clock = new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
  return `For UTC${minutes < 0 ? '-' : '+'}${clock} all year, write ${quote(String(minutes))}. An IANA name such as \`Europe/Paris\` follows daylight saving.`;
}

function readOffset(findings: Findings, node: YamlNode): number | undefined {
  if (node.kind === 'scalar' && typeof node.value === 'number') {
    const { text, value } = node;
    if (/^[-+]?0\d/.test(text) || value % OFFSET_STEP !== 0 || Math.abs(value) > WIDEST_OFFSET) {
      const message = `a number in \`zone\` counts minutes east of UTC, and ${quote(text)} is no zone's offset in minutes`;
      return findings.report(rules.badSchedule, node.at, { message, help: adviceOnOffset(text) });
    }
  }
  return readInt(findings, node, '`zone`, in minutes east of UTC,', -WIDEST_OFFSET, WIDEST_OFFSET);
}

function readZone(findings: Findings, node: YamlNode): string | number | undefined {
  const zone = textOf(node);
  if (zone === undefined) return readOffset(findings, node);
  try {
    // Only later versions of Node take an offset such as +01:00 for a zone.
    if (/^[A-Za-z]/.test(zone) && new Intl.DateTimeFormat('en', { timeZone: zone })) return zone;
  } catch {}
  const near = clockOffset(zone) === undefined && closest(zone, Intl.supportedValuesOf('timeZone'));
  const help = near ? `Did you mean ${quote(near)}?` : adviceOnOffset(zone);
  return findings.report(rules.badSchedule, node.at, { message: `unknown time zone ${quote(zone)}`, help });
}

export function readEvery(
  findings: Findings,
  { at, value }: Entry,
  command: Pick<Command, 'name' | 'access' | 'input'>,
): Command['every'] {
  const name = quote(command.name);
  if (command.access !== 'internal') {
    findings.report(rules.badSchedule, at, {
      message: `${name} runs on a schedule, so it must be \`internal\``,
      help: 'Write `access: internal`.',
    });
  } else if (!parse(command.input, {}, 'refuse').ok) {
    const help = 'Remove its `input`. It can use `now`, and read what it needs.';
    findings.report(rules.badSchedule, at, { message: `${name} runs on a schedule, which gives it no input`, help });
  }
  if (value.kind !== 'map') return wrongValue(findings, value, '`every`', 'a mapping', EVERY_FORM);
  const block = new Block(findings, value, { owner: '`every`', at, keys: EVERY });
  const cron = readCron(findings, block.get('cron'));
  const zoneNode = block.get('zone');
  const zone = zoneNode ? readZone(findings, zoneNode) : 'UTC';
  const missed = block.get('missed');
  const isEach = textOf(missed) === 'each';
  if (missed && !isEach && textOf(missed) !== 'once') {
    const help = '`each` sends one command for each missed tick, and `once`, the default, one for all of them.';
    wrongValue(findings, missed, '`missed`', '`each` or `once`', help);
  }
  return cron === undefined || zone === undefined ? undefined : { cron, zone, ...(isEach && { missed: 'each' }) };
}
