import { Misuse } from '../../runtime/spec-entry.js';
import type { SqlChecker } from '../check/sql/check.js';
import { type AnalysisCache, type Compilation, compile, type Specs } from '../compile.js';
import { hasErrors, ProjectErrors } from '../diagnostics/diagnostic.js';
import { inReadingOrder } from '../diagnostics/findings.js';
import { findSpecFiles, Sources, YAML_FILE } from '../files/sources.js';
import { isSql } from '../model/model.js';

export function compileSources(sources: Sources, cache?: AnalysisCache): Compilation {
  const files = findSpecFiles(sources.root, YAML_FILE).map((path) => sources.read(path));
  const compilation = files.length > 0 ? compile(files, cache) : undefined;
  if (!compilation || compilation.specs?.system.capabilities.length === 0) {
    throw new Misuse(
      `specs/ in ${sources.root} holds no capability`,
      'Add a .yaml file that starts with `capability: <name>`, or run `atlas init` for a working one.',
    );
  }
  return compilation;
}

/** Adds what the embedded database says of the SQL reads. Without one, it loads nothing. */
export class SqlCheck {
  #checker: SqlChecker | undefined;

  /** `root` is the project that keeps the database's answers between runs. */
  constructor(private readonly root?: string) {}

  async of(compilation: Compilation): Promise<Compilation> {
    const { specs } = compilation;
    const hasSql = specs?.system.capabilities.some(({ queries }) => queries.some(({ reads }) => reads.some(isSql)));
    if (!specs || !hasSql) return compilation;
    this.#checker ??= new (await import('../check/sql/check.js')).SqlChecker(this.root);
    const diagnostics = inReadingOrder([...compilation.diagnostics, ...(await this.#checker.check(specs.system))]);
    return hasErrors(diagnostics) ? { diagnostics } : { specs, diagnostics };
  }

  /** Stops the database, if it runs. A later check starts it again. */
  async close(): Promise<void> {
    await this.#checker?.close();
  }
}

/** The project's YAML, checked. Errors are thrown as `ProjectErrors`; warnings are left to `atlas check`. */
export async function loadSpecs(root: string): Promise<Specs> {
  const sql = new SqlCheck(root);
  const { specs, diagnostics } = await sql.of(compileSources(new Sources(root))).finally(() => sql.close());
  if (!specs) throw new ProjectErrors(diagnostics.filter(({ severity }) => severity === 'error'));
  return specs;
}
