import { UserError } from '../../runtime/spec-entry.js';

export interface SourceFile {
  /** Relative to the project's root, with forward slashes. */
  readonly path: string;
  readonly text: string;
}

/** UTF-16 offsets into the file's text. */
export interface Span {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
}

export type Severity = 'error' | 'warning';

export interface Wording {
  /** What is wrong, in the user's terms. */
  readonly message: string;
  /** The fix. It may run over several lines, to show text to paste. */
  readonly help?: string;
  /** The other places involved. */
  readonly related?: readonly { readonly at: Span; readonly label: string }[];
  /** Overrides the rule's own. */
  readonly severity?: Severity;
}

export interface Diagnostic extends Wording {
  readonly code: string;
  readonly severity: Severity;
  readonly at: Span;
}

export interface RuleInfo {
  readonly code: string;
  readonly severity: Severity;
  readonly title: string;
  /** Markdown for the docs page: why the rule exists and how to satisfy it. */
  readonly explanation: string;
}

export interface Rule<Details> extends RuleInfo {
  at(span: Span, details: Details): Diagnostic;
}

/** Makes an entry of the catalogue. A rule with several causes has no `word`, and is worded where each is found. */
interface RuleMaker {
  (info: Omit<RuleInfo, 'severity'>): Rule<Wording>;
  <Details>(info: Omit<RuleInfo, 'severity'> & { readonly word: (details: Details) => Wording }): Rule<Details>;
}

function ruleMaker(severity: Severity): RuleMaker {
  return ({ word, ...info }: Omit<RuleInfo, 'severity'> & { word?(details: Wording): Wording }): Rule<Wording> => ({
    ...info,
    severity,
    at: (at, details) => ({ code: info.code, severity, at, ...(word ? word(details) : details) }),
  });
}

export const errorRule = ruleMaker('error');
export const warningRule = ruleMaker('warning');

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some(({ severity }) => severity === 'error');
}

/** The project has errors, which are shown in full. */
export class ProjectErrors extends UserError {
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(({ code, at, message }) => `${at.file.path}: ${code} ${message}`).join('\n'));
    this.diagnostics = diagnostics;
  }
}
