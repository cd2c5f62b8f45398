import { lstatSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ModuleChecker } from '../check/modules/check.js';
import { digestsOf } from '../check/modules/digests.js';
import { ModuleFinder } from '../check/modules/module.js';
import { orphansOf } from '../check/modules/orphans.js';
import { isEmpty, outlinesOf, stubsOf } from '../check/modules/outline.js';
import { AnalysisCache, type Compilation, type Specs } from '../compile.js';
import { emit } from '../emit/index.js';
import { importExtensionOf } from '../files/import-extension.js';
import { type Change, GENERATED, OutputFolder } from '../files/output.js';
import { Sources } from '../files/sources.js';
import type { System } from '../model/model.js';
import { type ImportExtension, stringLiteral } from '../print/encode.js';
import { digestOfRelease } from './digest.js';
import { compileSources, SqlCheck } from './specs.js';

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
function scaffoldModules(sources: Sources, system: System, extension: ImportExtension): string[] {
  const { root } = sources;
  // Stubs would take the place of handlers that only need to be moved.
  const leftBehind = new Set(orphansOf(root, system, new ModuleFinder(sources)).flatMap(({ meant }) => meant));
  const created: string[] = [];
  for (const capability of system.capabilities) {
    for (const { path, type, root: outline } of outlinesOf(capability)) {
      if (isEmpty(outline) || leftBehind.has(path) || lstatSync(join(root, path), { throwIfNoEntry: false })) continue;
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
  readonly #sql: SqlCheck;
  readonly #ownsSql: boolean;

  /** Whoever passes `sql` keeps its database running between calls, and closes it. */
  constructor(root: string, sql?: SqlCheck) {
    this.#sources = new Sources(root);
    this.#modules = new ModuleChecker(this.#sources);
    this.#output = new OutputFolder(root);
    this.#sql = sql ?? new SqlCheck(root);
    this.#ownsSql = !sql;
  }

  /** The files other than specs that the last check looked for, relative to the root. */
  get modulePaths(): readonly string[] {
    return this.#modules.paths;
  }

  async check(): Promise<Compilation> {
    return this.withModules(await this.#compile());
  }

  /** What `generate` would change. */
  async compare(): Promise<Comparison> {
    const checked = await this.check();
    return { ...checked, changes: checked.specs ? this.#output.compare(this.#emit(checked.specs)) : [] };
  }

  /** The changes of `compare`, without the checks of the modules and of SQL. Undefined when the YAML has an error. */
  changes(): Change[] | undefined {
    const { specs } = compileSources(this.#sources, this.#analyses);
    return specs && this.#output.compare(this.#emit(specs));
  }

  /** A digest of the registry and of all the code that it loads. Undefined when the YAML has an error. */
  codeDigest(): string | undefined {
    const { specs } = compileSources(this.#sources, this.#analyses);
    return specs && digestOfRelease(specs.system, new ModuleFinder(this.#sources));
  }

  async generate(): Promise<Generation> {
    const started = performance.now();
    const compilation = await this.#compile();
    const written = compilation.specs ? this.#write(compilation.specs) : { changes: [], scaffolded: [] };
    return { ...this.withModules(compilation), ...written, durationMs: performance.now() - started };
  }

  #compile(): Promise<Compilation> {
    const checking = this.#sql.of(compileSources(this.#sources, this.#analyses));
    return this.#ownsSql ? checking.finally(() => this.#sql.close()) : checking;
  }

  #emit(specs: Specs): Map<string, string> {
    const digests = digestsOf(specs.system, new ModuleFinder(this.#sources));
    return emit(specs, importExtensionOf(this.#sources.root), digests);
  }

  #write(specs: Specs): Pick<Generation, 'changes' | 'scaffolded'> {
    const changes = this.#output.write(this.#emit(specs));
    const scaffolded = scaffoldModules(this.#sources, specs.system, importExtensionOf(this.#sources.root));
    // The projections of a new module have digests too.
    const more = scaffolded.length > 0 ? this.#output.write(this.#emit(specs)) : [];
    const written = new Set(changes.map(({ path }) => path));
    return { changes: [...changes, ...more.filter(({ path }) => !written.has(path))], scaffolded };
  }

  /** Adds what is wrong with the modules to what is wrong with the YAML. */
  withModules({ specs, diagnostics, ...rest }: Compilation): Compilation {
    const ofModules = specs
      ? this.#modules.check(specs.system)
      : this.#modules.checkDrafts(this.#analyses.capabilities, diagnostics);
    return { ...rest, specs, diagnostics: [...diagnostics, ...ofModules] };
  }
}
