import { AnalysisCache } from '../analyse.js';
import { ModuleChecker } from '../check/modules/check.js';
import type { Compilation, Specs } from '../compile.js';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { emit } from '../emit/index.js';
import { type Change, OutputFolder } from '../files/output.js';
import { Sources } from '../files/sources.js';
import { scaffoldModules } from './scaffold.js';
import { compileSources } from './specs.js';

export interface Comparison extends Compilation {
  /** How `generated/` differed from the specs. Empty when the YAML has an error. */
  readonly changes: readonly Change[];
}

export interface Generation extends Comparison {
  /** The modules that were missing, and have been created. */
  readonly scaffolded: readonly string[];
  readonly durationMs: number;
}

/** A project on disk. It remembers its work, so a second call costs little more than what changed. */
export class Project {
  readonly #sources: Sources;
  readonly #analyses = new AnalysisCache();
  readonly #modules: ModuleChecker;
  readonly #output: OutputFolder;

  constructor(root: string) {
    this.#sources = new Sources(root);
    this.#modules = new ModuleChecker(this.#sources);
    this.#output = new OutputFolder(root);
  }

  /** The TypeScript files that the last check read, relative to the root. */
  get modulePaths(): readonly string[] {
    return this.#modules.paths;
  }

  check(): Compilation {
    const { specs, diagnostics } = compileSources(this.#sources, this.#analyses);
    return specs
      ? { specs, diagnostics: this.#withModules(specs, diagnostics) }
      : { diagnostics: this.#withDrafts(diagnostics) };
  }

  /** What `generate` would change. */
  compare(): Comparison {
    const checked = this.check();
    return { ...checked, changes: checked.specs ? this.#output.compare(emit(checked.specs)) : [] };
  }

  generate(): Generation {
    const started = performance.now();
    const { specs, diagnostics } = compileSources(this.#sources, this.#analyses);
    if (!specs) {
      const all = this.#withDrafts(diagnostics);
      return { diagnostics: all, changes: [], scaffolded: [], durationMs: performance.now() - started };
    }
    const changes = this.#output.write(emit(specs));
    const scaffolded = scaffoldModules(this.#sources.root, specs.system);
    const all = this.#withModules(specs, diagnostics);
    return { specs, diagnostics: all, changes, scaffolded, durationMs: performance.now() - started };
  }

  #withModules({ system }: Specs, diagnostics: readonly Diagnostic[]): Diagnostic[] {
    return [...diagnostics, ...this.#modules.check(system)];
  }

  #withDrafts(diagnostics: readonly Diagnostic[]): Diagnostic[] {
    return [...diagnostics, ...this.#modules.checkDrafts(this.#analyses.capabilities, diagnostics)];
  }
}

export function checkProject(root: string): readonly Diagnostic[] {
  return new Project(root).check().diagnostics;
}
