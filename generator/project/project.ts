import { lstatSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ModuleChecker } from '../check/modules/check.js';
import { isEmpty, outlinesOf, stubsOf } from '../check/modules/outline.js';
import { AnalysisCache, type Compilation, type Specs } from '../compile.js';
import { emit } from '../emit/index.js';
import { importExtensionOf } from '../files/import-extension.js';
import { type Change, GENERATED, OutputFolder } from '../files/output.js';
import { Sources } from '../files/sources.js';
import type { System } from '../model/model.js';
import { type ImportExtension, stringLiteral } from '../print/encode.js';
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

/** Creates each module that the specs need and that does not exist, and gives their paths. */
function scaffoldModules(root: string, system: System, extension: ImportExtension): string[] {
  const created: string[] = [];
  for (const capability of system.capabilities) {
    for (const { path, type, root: outline } of outlinesOf(capability)) {
      if (isEmpty(outline) || lstatSync(join(root, path), { throwIfNoEntry: false })) continue;
      const types = stringLiteral(
        posix.relative(`/${posix.dirname(path)}`, `/${GENERATED}/${capability.name}/types${extension}`),
      );
      const text = `import type { ${type} } from ${types};

export default {
${stubsOf(outline.members)}
} satisfies ${type};
`;
      writeFileSync(join(root, path), text, { flag: 'wx' });
      created.push(path);
    }
  }
  return created;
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
    return this.#withModules(compileSources(this.#sources, this.#analyses));
  }

  /** What `generate` would change. */
  compare(): Comparison {
    const checked = this.check();
    const files = checked.specs && emit(checked.specs, importExtensionOf(this.#sources.root));
    return { ...checked, changes: files ? this.#output.compare(files) : [] };
  }

  generate(): Generation {
    const started = performance.now();
    const compilation = compileSources(this.#sources, this.#analyses);
    const written = compilation.specs ? this.#write(compilation.specs) : { changes: [], scaffolded: [] };
    return { ...this.#withModules(compilation), ...written, durationMs: performance.now() - started };
  }

  #write(specs: Specs): Pick<Generation, 'changes' | 'scaffolded'> {
    const extension = importExtensionOf(this.#sources.root);
    const changes = this.#output.write(emit(specs, extension));
    return { changes, scaffolded: scaffoldModules(this.#sources.root, specs.system, extension) };
  }

  /** Adds what is wrong with the modules to what is wrong with the YAML. */
  #withModules({ specs, diagnostics }: Compilation): Compilation {
    const ofModules = specs
      ? this.#modules.check(specs.system)
      : this.#modules.checkDrafts(this.#analyses.capabilities, diagnostics);
    return { specs, diagnostics: [...diagnostics, ...ofModules] };
  }
}
