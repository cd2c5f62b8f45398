import { Misuse } from '../../runtime/spec-entry.js';
import { type AnalysisCache, type Compilation, compile, type Specs } from '../compile.js';
import { ProjectErrors } from '../diagnostics/diagnostic.js';
import { findSpecFiles, Sources, YAML_FILE } from '../files/sources.js';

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

/** The project's YAML, checked. Errors are thrown as `ProjectErrors`; warnings are left to `atlas check`. */
export function loadSpecs(root: string): Specs {
  const { specs, diagnostics } = compileSources(new Sources(root));
  if (!specs) throw new ProjectErrors(diagnostics.filter(({ severity }) => severity === 'error'));
  return specs;
}
