import { type Colours, groupBy, oneLine, printable } from '../../runtime/spec-entry.js';
import { ACCEPTANCE_FILE, type Change, idOf, isOpenBreak } from './change.js';

export type DiffFormat = 'text' | 'json' | 'markdown';

const STANDINGS = {
  breaking: { heading: 'Breaking', colour: 'red' },
  accepted: { heading: 'Breaking, accepted on purpose', colour: 'magenta' },
  warning: { heading: 'To review', colour: 'yellow' },
  safe: { heading: 'Safe', colour: 'green' },
} as const;

type Standing = keyof typeof STANDINGS;
type Group = readonly [Standing, readonly Change[]];

function grouped(changes: readonly Change[]): Group[] {
  const groups = groupBy(changes, ({ accepted, severity }): Standing => (accepted ? 'accepted' : severity));
  const order = Object.keys(STANDINGS);
  return [...groups].sort(([a], [b]) => order.indexOf(a) - order.indexOf(b));
}

function tally(changes: readonly Change[]): string {
  const counts = grouped(changes).map(([standing, { length }]) => {
    return `${length} ${standing}${standing === 'warning' && length > 1 ? 's' : ''}`;
  });
  return counts.join(', ') || 'none';
}

function shown(text: string): string {
  return printable(oneLine(text, Infinity));
}

function markdownText(text: string): string {
  // `@` and `#` are written as entities, so that a pull request mentions nobody.
  return shown(text).replace(/[\\`*_[\]<>&|~$]|([@#])/g, (sign, mention) =>
    mention ? `&#${sign.charCodeAt(0)};&#8203;` : `\\${sign}`,
  );
}

function markdownCode(text: string): string {
  const fence = '`'.repeat(Math.max(0, ...Array.from(text.matchAll(/`+/g), ([run]) => run.length)) + 1);
  const gap = fence.length > 1 ? ' ' : '';
  return `${fence}${gap}${shown(text)}${gap}${fence}`;
}

function renderText(changes: readonly Change[], baseline: string, colours: Colours): string {
  const entries = grouped(changes).flatMap(([standing, group]) =>
    group.map((change) => {
      const label = colours[STANDINGS[standing].colour](standing.padEnd(8));
      return `${label}  ${colours.bold(shown(idOf(change)))}\n${' '.repeat(10)}${shown(change.message)}`;
    }),
  );
  const advice = changes.some(isOpenBreak)
    ? `\nTo break one on purpose, add its rule:subject to ${ACCEPTANCE_FILE}, or pass it to --accept.`
    : '';
  return [...entries, `Contract changes against ${shown(baseline)}: ${tally(changes)}.${advice}`].join('\n\n');
}

function renderMarkdown(changes: readonly Change[], baseline: string): string {
  const sections = grouped(changes).map(([standing, group]) => {
    const list = group
      .map((change) => `- ${markdownCode(idOf(change))}\\\n  ${markdownText(change.message)}`)
      .join('\n');
    const { heading } = STANDINGS[standing];
    if (standing === 'safe') return `<details><summary>${heading} (${group.length})</summary>\n\n${list}\n\n</details>`;
    const advice =
      standing === 'breaking' ? `\n\nTo break one on purpose, add its first line to \`${ACCEPTANCE_FILE}\`.` : '';
    return `### ${heading}\n\n${list}${advice}`;
  });
  return [`## Contract changes\n\nAgainst ${markdownCode(baseline)}: ${tally(changes)}.`, ...sections].join('\n\n');
}

export function renderChanges(
  changes: readonly Change[],
  format: DiffFormat,
  baseline: string,
  colours: Colours,
): string {
  if (format === 'json') return JSON.stringify({ changes }, null, 2);
  return format === 'markdown' ? renderMarkdown(changes, baseline) : renderText(changes, baseline, colours);
}
