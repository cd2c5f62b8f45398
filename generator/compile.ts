import { type AnalysisCache, analyse } from './analyse.js';
import { type Diagnostic, hasErrors, type SourceFile } from './diagnostics/diagnostic.js';
import type { System } from './model/model.js';
import { isScenarioFile, readScenarios, type ScenarioSuite } from './scenarios/read.js';

export interface Specs {
  readonly system: System;
  readonly scenarios: readonly ScenarioSuite[];
}

export interface Compilation {
  /** Absent when the YAML has an error. */
  readonly specs?: Specs;
  readonly diagnostics: readonly Diagnostic[];
}

/** Loads, models and checks a project's YAML files. Pure, and it never throws on what a file holds. */
export function compile(files: readonly SourceFile[], cache?: AnalysisCache): Compilation {
  const analysis = analyse(
    files.filter(({ path }) => !isScenarioFile(path)),
    cache,
  );
  const { system } = analysis;
  const stories = readScenarios(
    files.filter(({ path }) => isScenarioFile(path)),
    system,
  );
  const diagnostics = [...analysis.diagnostics, ...stories.diagnostics];
  return system && !hasErrors(diagnostics)
    ? { specs: { system, scenarios: stories.suites }, diagnostics }
    : { diagnostics };
}
