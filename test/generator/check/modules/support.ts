import { positionOf } from '../../../../generator/diagnostics/render/position.js';
import { Sources } from '../../../../generator/files/sources.js';
import { Project } from '../../../../generator/project/project.js';
import { compileSources } from '../../../../generator/project/specs.js';
import { tempProject } from '../../../support/project.js';

export const LOANS = `capability: loans
owns:
  loans: { record: { days: int } }
commands:
  Borrow:
    access: user
    input: { loanId: string, days: int }
    rejects: [too-long]
    examples:
      - { name: lends, input: { loanId: l1, days: 1 }, expect: { writes: [loans/l1] } }
      - { name: refuses, input: { loanId: l1, days: 0 }, expect: { rejects: too-short } }
`;

/** A capability that needs every kind of function. */
export const EVERYTHING = `capability: loans
owns:
  loans: { record: { days: int } }
emits:
  Lent: { loanId: string }
sends:
  Remind:
upgrades:
  loans:
    - from: { weeks: int }
      examples: [{ name: a week, value: { weeks: 1 }, expect: { days: 7 } }]
commands:
  Borrow:
    access: user
    input: { loanId: string }
    reads:
      loan: { from: loans, key: { fn: loanKey } }
    allow: [ATLAS110]
    rejects: [too-long]
    examples:
      - { name: lends, input: { loanId: l1 }, expect: { emits: [Lent], sends: [Remind] } }
      - { name: refuses, input: { loanId: l1 }, expect: { rejects: too-short } }
reactions:
  Lent:
    needs: { loanId: string }
    examples: [{ name: notes it, fact: { loanId: l1 }, expect: { writes: [loans/l1] } }]
views:
  lent:
    row: { loanId: string }
    key: loanId
    on:
      Lent: { needs: { loanId: string }, key: fact.loanId }
queries:
  GetLoan:
    access: user
    input: { loanId: string }
    output: { found: boolean }
    reads:
      row: { view: lent, key: input.loanId }
    allow: [ATLAS110]
tasks:
  Remind:
    input: { loanId: string }
`;

/** A decide module for LOANS, around the body of its handler. */
export function borrow(body: string, preamble = '') {
  return `${preamble}\nexport default { commands: { Borrow({ input, state, now }, d) {\n${body}\n} } };\n`;
}

/** The diagnostics of a project, each with the text that it marks. */
export function findingsIn(decide: string, others: Record<string, string | Uint8Array> = {}) {
  const project = tempProject({ 'specs/loans.yaml': LOANS, 'specs/loans.decide.ts': decide, ...others });
  const compilation = compileSources(new Sources(project.root));
  return new Project(project.root).withModules(compilation).diagnostics.map(({ code, message, help, at }) => ({
    code,
    message,
    help,
    place: `${at.file.path}:${positionOf(at.file, at.start).line}`,
    marked: at.file.text.slice(at.start, at.end),
  }));
}
