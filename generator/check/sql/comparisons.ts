// Comparisons of text that PostgreSQL accepts, but that the shapes show to be mistakes.
import type { Comparison } from '../../../runtime/spec-entry.js';
import { rules } from '../../diagnostics/catalogue.js';
import { quote, suggestion } from '../../diagnostics/wording.js';
import { checkSpelling } from '../../model/reads/spelling.js';
import type { Flow } from './flow.js';
import type { Subject } from './subject.js';
import { nodesIn, type Placed, textConstant } from './tree.js';

/** By the function behind an operator: what it asks of its left side, and of its right. */
const COMPARISONS = new Map<string, readonly Comparison[]>([
  ['texteq', ['eq', 'eq']],
  ['textne', ['eq', 'eq']],
  ['text_lt', ['lt', 'gt']],
  ['text_le', ['lte', 'gte']],
  ['text_gt', ['gt', 'lt']],
  ['text_ge', ['gte', 'lte']],
]);

export function checkComparisons(subject: Subject, flow: Flow, nodes: readonly Placed[]): void {
  for (const { node, queries } of nodes) {
    const sides = nodesIn(node.fields.args);
    for (const [side, is] of (COMPARISONS.get(subject.functionOf(node)?.name ?? '') ?? []).entries()) {
      const [own, other] = [sides[side], sides[1 - side]];
      const column = own && flow.origin({ node: own, queries }).source;
      const [shape, ...variants] = column?.type.shapes ?? [];
      if (!column || !other || !shape || variants.length > 0) continue;
      const parameter = flow.origin({ node: other, queries }).source?.parameter;
      if (parameter && column.table)
        checkSpelling(subject.findings, { name: column.label, shape }, parameter.typed, is);
      if (shape.kind !== 'enum' || is !== 'eq') continue;
      for (const value of other.tag === 'ARRAYEXPR' ? nodesIn(other.fields.elements) : [other]) {
        const text = textConstant(value);
        if (text === undefined || shape.values.includes(text)) continue;
        subject.findings.report(rules.operandType, subject.span(subject.tokenOf(value) ?? 0), {
          message: `${quote(column.label)} is never ${quote(text)}`,
          help: suggestion(text, shape.values),
        });
      }
    }
  }
}
