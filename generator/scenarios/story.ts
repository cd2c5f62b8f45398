import { type ScopedShape, savedPath } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { Findings } from '../diagnostics/findings.js';
import { quote, suggestion } from '../diagnostics/wording.js';
import { type Entry, entryOf, type YamlNode } from '../load/nodes.js';
import { readString } from '../load/readers.js';
import { fieldNames, locate } from '../model/shapes/inspect.js';
import type { Members } from './members.js';

/** What the steps of one scenario have saved and held so far. */
export class Story {
  readonly held = new Set<string>();
  /** False after a step that was not understood, which may have saved or held anything. */
  whole = true;
  /** The shape of each saved value, or undefined where it is not known. */
  private readonly saved = new Map<string, ScopedShape | undefined>();

  constructor(
    readonly findings: Findings,
    readonly members: Members,
  ) {}

  /** `lack` says why the step has nothing to keep. */
  save(entry: Entry | undefined, shape: ScopedShape | undefined, lack?: string): void {
    const name = readString(this.findings, entry?.value, '`save`');
    if (!entry || name === undefined) return;
    const refuse = (message: string, help: string): undefined =>
      this.findings.report(rules.unsaved, entry.value.at, { message, help });
    if (lack) refuse(`there is nothing to save, since ${lack}`, 'Remove `save`, or save a `record` step.');
    else if (!/^[^.[\]]+$/.test(name)) {
      this.whole = false;
      const help = 'The whole value is kept. Pick its field later: `{ $saved: loan.dueAt }`.';
      refuse(`${quote(name)} is not a plain name`, help);
    }
    this.saved.set(name, shape);
  }

  /** Checks each `{ $saved: … }`, and gives a copy in which the checks of values pass over them. */
  masked(node: YamlNode): YamlNode {
    if (node.kind === 'list') return { ...node, items: node.items.map((item) => this.masked(item)) };
    if (node.kind !== 'map') return node;
    const use = entryOf(node, '$saved');
    if (!use) return { ...node, entries: node.entries.map((entry) => ({ ...entry, value: this.masked(entry.value) })) };
    const other = node.entries.find((entry) => entry !== use);
    if (other) {
      const message = `\`$saved\` stands for a whole value, so ${quote(other.key)} cannot be beside it`;
      const help = 'Write out the fields, each with its own `{ $saved: … }`.';
      this.findings.report(rules.unsaved, other.at, { message, help });
    }
    this.checkUse(use.value);
    return { kind: 'broken', at: node.at };
  }

  private checkUse(node: YamlNode): undefined {
    const text = readString(this.findings, node, '`$saved`');
    if (text === undefined) return;
    const [name = '', ...steps] = savedPath(text);
    const refuse = (message: string, help: string): undefined =>
      this.findings.report(rules.unsaved, node.at, { message, help });
    if (!this.saved.has(name) && this.whole) {
      const help = suggestion(name, this.saved.keys(), `Add ${quote(`save: ${name}`)} to the step that gives it.`);
      return refuse(`no earlier step saves ${quote(name)}`, help);
    }
    const scoped = this.saved.get(name);
    for (const [at, step] of steps.entries()) {
      const parent = scoped && locate(scoped, steps.slice(0, at)).shape;
      if (!parent) return;
      const path = [name, ...steps.slice(0, at)].join('.');
      if (parent.kind === 'list' && !/^\d+$/.test(step))
        return refuse(`${quote(path)} is a list`, `Pick an item by its position: ${quote(`${path}.0.${step}`)}.`);
      if (locate(scoped, steps.slice(0, at + 1)).shape) continue;
      return refuse(`${quote(path)} has no field ${quote(step)}`, suggestion(step, fieldNames(parent, scoped.named)));
    }
  }
}
