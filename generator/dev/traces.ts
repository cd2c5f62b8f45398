import { type Colours, groupBy, printable, type Tree, treeLines } from '../../runtime/spec-entry.js';
import type { TraceEntry } from '../../runtime/tools-entry.js';

/** Entries are gathered until things go quiet, so that a command is printed with what it caused. */
const QUIET_MS = 200;
const LONGEST_WAIT_MS = 1500;

const COLOUR_OF: Readonly<Record<TraceEntry['outcome'], keyof Colours>> = {
  accepted: 'green',
  replayed: 'green',
  rejected: 'yellow',
  ignored: 'dim',
  failed: 'red',
  'dead-letter': 'red',
};

function verdict({ outcome, reason, attempts, durationMs }: TraceEntry, colours: Colours): string {
  const cost = `${attempts > 1 ? `attempt ${attempts}, ` : ''}${Math.round(durationMs)} ms`;
  return `${colours[COLOUR_OF[outcome]](outcome)}${reason ? `: ${printable(reason)}` : ''} ${colours.dim(`(${cost})`)}`;
}

/** A tenant is shown where a tree enters it. */
function tenantOf({ tenant }: TraceEntry, above?: string): string {
  return tenant === undefined || tenant === above ? '' : ` for ${tenant}`;
}

/** Each entry goes under the message that it handled. One whose message came earlier starts a tree of its own. */
function traceTrees(entries: readonly TraceEntry[], colours: Colours): Tree[] {
  const { bold, dim } = colours;
  const handling = groupBy(entries, ({ messageId }) => messageId);
  const produced = new Set(entries.flatMap((entry) => entry.produced.map(({ id }) => id)));
  const effects = (entry: TraceEntry): Tree[] =>
    entry.produced.map(({ id, kind, type }) => ({
      label: `${dim(kind)} ${type}`,
      children: (handling.get(id) ?? []).map((handled) => ({
        label: `${handler(handled)}${tenantOf(handled, entry.tenant)} ${verdict(handled, colours)}`,
        children: effects(handled),
      })),
    }));
  const handler = ({ kind, capability }: TraceEntry): string =>
    kind === 'sent' ? `${capability}` : `${capability} ${dim(kind)}`;
  return entries
    .filter(({ messageId }) => !produced.has(messageId))
    .map((entry) => {
      const { kind, capability, type, rootId } = entry;
      const isCall = kind === 'command' || kind === 'query';
      const heading = `${dim(kind)} ${bold(printable(type))}${isCall ? '' : ` in ${capability}`}${tenantOf(entry)}`;
      const trace = !isCall || entry.produced.length > 0 ? ` ${dim(`trace ${rootId}`)}` : '';
      return { label: `${heading} ${verdict(entry, colours)}${trace}`, children: effects(entry) };
    });
}

export class TracePrinter {
  private entries: TraceEntry[] = [];
  private firstAt = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly print: (text: string) => void,
    private readonly colours: Colours,
  ) {}

  add(entry: TraceEntry): void {
    if (this.entries.push(entry) === 1) this.firstAt = performance.now();
    clearTimeout(this.timer);
    if (performance.now() - this.firstAt > LONGEST_WAIT_MS) this.flush();
    else this.timer = setTimeout(() => this.flush(), QUIET_MS);
  }

  flush(): void {
    clearTimeout(this.timer);
    for (const tree of traceTrees(this.entries.splice(0), this.colours))
      this.print(treeLines(tree, this.colours.dim).join('\n'));
  }
}
