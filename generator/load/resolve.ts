import { type Alias, isAlias, isMap, isScalar, type ParsedNode, type YAMLMap } from 'yaml';
import type { Scalar } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { Diagnostic, Span } from '../diagnostics/diagnostic.js';
import type { Findings } from '../diagnostics/findings.js';
import { SPEC_LIMITS } from '../diagnostics/limits.js';
import { quote, suggestion } from '../diagnostics/wording.js';
import type { Entry, YamlNode } from './nodes.js';
import { type Source, tooDeep } from './parse.js';

/** Ends the loading of a file. */
export class PastLimit {
  constructor(readonly diagnostic: Diagnostic) {}
}

interface Anchored {
  readonly node: YamlNode;
  /** The size of the value with its aliases expanded. */
  readonly values: number;
  readonly height: number;
}

/** Turns a parsed document into nodes. An alias shares its anchor's node, so even a huge expansion is cheap to measure. */
export class Resolver {
  private readonly anchors = new Map<string, Anchored | 'open'>();
  private values = 0;
  private aliased = 0;
  private deepest = 0;

  constructor(
    private readonly findings: Findings,
    private readonly source: Source,
  ) {}

  node(parsed: ParsedNode, depth: number): YamlNode {
    if (isAlias(parsed)) return this.alias(parsed, depth);
    if (!parsed.anchor) return this.content(parsed, depth);
    const { values, deepest } = this;
    this.anchors.set(parsed.anchor, 'open');
    this.deepest = depth;
    const node = this.content(parsed, depth);
    this.anchors.set(parsed.anchor, { node, values: this.values - values, height: this.deepest - depth });
    this.deepest = Math.max(deepest, this.deepest);
    return node;
  }

  private spanOf({ range }: ParsedNode): Span {
    return this.source.span(range[0], range[1]);
  }

  private reach(depth: number, at: Span): void {
    if (depth > SPEC_LIMITS.nesting) throw new PastLimit(tooDeep(at));
    this.deepest = Math.max(this.deepest, depth);
  }

  private content(parsed: Exclude<ParsedNode, Alias.Parsed>, depth: number): YamlNode {
    const at = this.spanOf(parsed);
    this.values++;
    if (this.source.repaired.has(parsed.range[1]) && (isScalar(parsed) || parsed.flow)) return { kind: 'broken', at };
    if (isScalar(parsed)) {
      this.values += Math.floor(parsed.source.length / SPEC_LIMITS.charactersPerValue);
      return { kind: 'scalar', at, value: parsed.value as Scalar, text: parsed.source };
    }
    this.reach(depth + 1, at);
    if (isMap(parsed)) return this.map(parsed, at, depth + 1);
    return { kind: 'list', at, items: parsed.items.map((item) => this.node(item, depth + 1)) };
  }

  private alias(alias: Alias.Parsed, depth: number): YamlNode {
    const at = this.spanOf(alias);
    const name = alias.source;
    const anchored = this.anchors.get(name);
    if (typeof anchored !== 'object') {
      const wording = anchored
        ? {
            message: `the alias ${quote(`*${name}`)} stands inside the value that it repeats`,
            help: 'For a recursive shape, name it under `shapes:` and use that name.',
          }
        : {
            message: `no anchor ${quote(`&${name}`)} comes before this alias`,
            help: suggestion(
              name,
              this.anchors.keys(),
              'Put the anchor above its first use, or quote this if it is text.',
            ),
          };
      this.findings.once(`alias ${name}`, rules.alias.at(at, wording));
      return { kind: 'broken', at };
    }
    this.values += anchored.values;
    this.aliased += anchored.values;
    this.reach(depth + anchored.height, at);
    if (this.aliased <= SPEC_LIMITS.aliasedValues) return anchored.node;
    throw new PastLimit(
      rules.limit.at(at, {
        message: `the aliases in this file expand past the limit of ${SPEC_LIMITS.aliasedValues.toLocaleString('en-US')} values`,
        help: 'Aliases of values that hold aliases multiply. Share shapes by name, under `shapes:`, which costs nothing.',
      }),
    );
  }

  private map({ items }: YAMLMap.Parsed, at: Span, depth: number): YamlNode {
    const entries = new Map<string, Entry>();
    let sound = true;
    for (const pair of items) {
      const key = this.node(pair.key, depth);
      const written = pair.value && this.node(pair.value, depth);
      // A value that is left out has no place of its own to point at.
      const blank = !written || written.at.start === written.at.end;
      const value: YamlNode = blank ? { kind: 'scalar', at: key.at, value: null, text: '' } : written;
      if (key.kind !== 'scalar') {
        sound = false;
        const help = 'Put quotes around text that holds `{`, `}`, `[` or `]`.';
        if (key.kind !== 'broken') this.findings.report(rules.syntax, key.at, { message: 'a key must be text', help });
      } else if (key.text === '<<' && isScalar(pair.key) && pair.key.type === 'PLAIN') {
        sound = this.merge(entries, value, key.at) && sound;
      } else {
        this.put(entries, { key: key.text, at: key.at, value });
      }
    }
    return sound ? { kind: 'map', at, entries: [...entries.values()] } : { kind: 'broken', at };
  }

  private put(entries: Map<string, Entry>, entry: Entry): void {
    const first = entries.get(entry.key);
    if (!first || first.merged) {
      entries.set(entry.key, entry);
      return;
    }
    this.findings.report(rules.duplicateKey, entry.at, { key: entry.key, first: first.at });
    // The entries of both are kept, or each use of a name from the second would be reported as well.
    const [kept, other] = [first.value, entry.value];
    if (kept.kind !== 'map' || other.kind !== 'map') return;
    const taken = new Set(kept.entries.map(({ key }) => key));
    const joined = [...kept.entries, ...other.entries.filter(({ key }) => !taken.has(key))];
    entries.set(entry.key, { ...first, value: { ...kept, entries: joined } });
  }

  private merge(entries: Map<string, Entry>, value: YamlNode, at: Span): boolean {
    for (const source of value.kind === 'list' ? value.items : [value]) {
      if (source.kind === 'broken') return false;
      if (source.kind !== 'map') {
        const help = 'Write `<<: *name`, or `<<: [*one, *other]`, where each anchor marks a mapping.';
        this.findings.report(rules.alias, at, { message: '`<<` merges only mappings', help });
        return false;
      }
      for (const entry of source.entries) {
        if (!entries.has(entry.key)) entries.set(entry.key, { ...entry, merged: true });
      }
    }
    return true;
  }
}
