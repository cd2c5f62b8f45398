import { type Node, type NodeOf, nameOf, parse } from '../check/modules/syntax.js';

type ObjectNode = NodeOf<'ObjectExpression'>;

/** Sets one string in the text of a JSON object, and leaves every other character as it is. */
export function withString(json: string, path: readonly string[], value: string): string {
  const { nodes } = parse({ path: 'json.js', text: `(${json})` });
  const newline = json.includes('\r\n') ? '\r\n' : '\n';
  const indent = /^[ \t]+(?=")/m.exec(json)?.[0] ?? '  ';
  // Offsets count the opening parenthesis.
  const splice = (start: number, end: number, text: string): string =>
    json.slice(0, start - 1) + text + json.slice(end - 1);

  function setIn(object: ObjectNode, depth: number): string {
    const [key, ...rest] = path.slice(depth);
    const members = object.properties as NodeOf<'Property'>[];
    const existing: Node | undefined = members.findLast((member) => nameOf(member.key) === key)?.value;
    if (existing?.type === 'ObjectExpression' && rest.length > 0) return setIn(existing, depth + 1);

    const last = members.at(-1);
    const oneLine = last !== undefined && !json.slice(object.start, object.end - 1).includes('\n');
    const lineAt = (level: number): string => (oneLine ? ' ' : newline + indent.repeat(level));
    const nested = rest.reduceRight<unknown>((inner, name) => ({ [name]: inner }), value);
    const text = JSON.stringify(nested, null, oneLine ? '' : indent).replaceAll('\n', lineAt(depth + 1));
    if (existing) return splice(existing.start, existing.end, text);
    const member = `${lineAt(depth + 1)}${JSON.stringify(key)}: ${text}`;
    return last
      ? splice(last.end, last.end, `,${member}`)
      : splice(object.start, object.end, `{${member}${lineAt(depth)}}`);
  }

  return setIn(nodes.find(({ type }) => type === 'ObjectExpression') as ObjectNode, 0);
}
