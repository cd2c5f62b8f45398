export type Segment = string | number;

export type Problem = 'missing' | 'surplus' | 'kind' | 'range' | 'format' | 'pattern' | 'enum' | 'limit';

/** A message never holds the value, which may be sensitive. */
export interface Issue {
  /** Such as `lines[2].quantity`; empty for the value itself. */
  readonly path: string;
  readonly segments: readonly Segment[];
  readonly problem: Problem;
  readonly message: string;
}

const LONGEST_NAME = 100;

function spell(segment: Segment, first: boolean): string {
  if (typeof segment === 'number') return `[${segment}]`;
  const name = segment.length > LONGEST_NAME ? `${segment.slice(0, LONGEST_NAME)}…` : segment;
  if (!/^[\p{L}_$][\p{L}\p{N}_$-]*$/u.test(name)) return `[${JSON.stringify(name)}]`;
  return first ? name : `.${name}`;
}

export function issueAt(segments: readonly Segment[], problem: Problem, message: string): Issue {
  return {
    path: segments.map((segment, at) => spell(segment, at === 0)).join(''),
    segments: [...segments],
    problem,
    message,
  };
}

/** The first few issues as one sentence. */
export function describeIssues(issues: readonly { readonly path: string; readonly message: string }[]): string {
  const shown = issues.slice(0, 5).map(({ path, message }) => `${path || 'the value'} ${message}`);
  return shown.join('; ') + (issues.length > shown.length ? `; and ${issues.length - shown.length} more` : '');
}
