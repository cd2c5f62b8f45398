// SQL that is written in the file, but that YAML's rules keep from PostgreSQL. What is left is often a valid statement.
import { rules } from '../../diagnostics/catalogue.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { quote } from '../../diagnostics/wording.js';
import { type ScalarNode, sourceOf } from '../../load/nodes.js';
import { lineStarts, spanIn } from '../../load/places.js';
import { lineComments, type Token } from './tokens.js';

const USE_A_BLOCK = 'Write `sql: |`, with the SQL on the lines below it. YAML keeps those as they are.';
/** A comment of YAML may look like these too, so on a line of its own the operator needs its operand. */
const CUT_OPERATOR = /([ \t]+)(#>>?|#-(?![->]))|(\s+)(#>>?|#-)(?=[ \t]*(?:'|:\w|array\b))/iy;
const CUT_STRING = /([ \t]+)(#)/y;

function cutShort({ at }: ScalarNode, tokens: readonly Token[]): Diagnostic | undefined {
  if (/^["'|>]/.test(sourceOf(at))) return undefined;
  const form = tokens.at(-1)?.kind === 'unclosed' ? CUT_STRING : CUT_OPERATOR;
  form.lastIndex = at.end;
  const [gap, sign] = form.exec(at.file.text)?.slice(1).filter(Boolean) ?? [];
  if (!gap || !sign) return undefined;
  const start = at.end + gap.length;
  return rules.sqlMisleading.at(
    { file: at.file, start, end: start + sign.length },
    { message: `YAML takes ${quote(sign)} for the start of a comment, so the SQL ends before it`, help: USE_A_BLOCK },
  );
}

function swallowed(node: ScalarNode, tokens: readonly Token[]): Diagnostic | undefined {
  const starts = lineStarts(node);
  for (const { start, end } of lineComments(node.text, tokens)) {
    for (let at = start + 1; at < end; at++) {
      if (!starts.has(at) || node.text.startsWith('--', at)) continue;
      return rules.sqlMisleading.at(spanIn(node, start, start + 2), {
        message: 'YAML joins these lines into one, so this comment swallows the SQL that follows it',
        help: USE_A_BLOCK,
      });
    }
  }
  return undefined;
}

export function lostText(node: ScalarNode, tokens: readonly Token[]): Diagnostic | undefined {
  return swallowed(node, tokens) ?? cutShort(node, tokens);
}
