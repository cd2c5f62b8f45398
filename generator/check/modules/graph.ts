import { join, posix } from 'node:path';
import { GENERATED } from '../../files/output.js';
import { isFile, type Sources } from '../../files/sources.js';
import { type Module, moduleIn } from './module.js';

/** A module and the local files that it loads, directly or not: for each, what its specifiers lead to. */
export type Graph = ReadonlyMap<Module, ReadonlyMap<string, Module>>;

/** Finds modules during one check, in which each file is read once. */
export class ModuleFinder {
  readonly #sources: Sources;
  readonly #found = new Map<string, Module | undefined>();

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  /** Every path that was tried, so that a watcher also sees a file that is created later. */
  get paths(): string[] {
    return [...this.#found.keys()];
  }

  find(path: string): Module | undefined {
    if (!this.#found.has(path)) {
      this.#found.set(path, isFile(join(this.#sources.root, path)) ? moduleIn(this.#sources.read(path)) : undefined);
    }
    return this.#found.get(path);
  }

  graphOf(entry: Module): Graph {
    const graph = new Map<Module, Map<string, Module>>([[entry, new Map()]]);
    for (const [module, links] of graph) {
      for (const { specifier } of module.imports) {
        const target = this.#resolve(module, specifier);
        if (!target) continue;
        links.set(specifier, target);
        if (!graph.has(target)) graph.set(target, new Map());
      }
    }
    return graph;
  }

  #resolve(importer: Module, specifier: string): Module | undefined {
    if (!/^\.\.?(\/|$)/.test(specifier)) return undefined;
    const path = posix.join(posix.dirname(importer.file.path), specifier);
    if (path.startsWith(`${GENERATED}/`) || path.split('/').includes('node_modules')) return undefined;
    const candidates = /\.[cm]?[jt]s$/.test(path)
      ? [path.replace(/js$/, 'ts'), path]
      : ['.ts', '.js', '/index.ts', '/index.js'].map((ending) => posix.normalize(path + ending));
    for (const candidate of candidates) {
      const module = this.find(candidate);
      if (module) return module;
    }
    return undefined;
  }
}
