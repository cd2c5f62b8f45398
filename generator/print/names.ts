const RESERVED_WORDS = `arguments await break case catch class const continue debugger default delete do else enum eval
  export exports extends false finally for function if implements import in instanceof interface let new null package
  private protected public require return static super switch this throw true try typeof undefined var void while with
  yield any as asserts bigint boolean infer keyof never number object readonly string symbol type unique unknown`;
const RESERVED = new Set(RESERVED_WORDS.split(/\s+/));

/** `cancel-unfulfillable` and `first name` become `CancelUnfulfillable` and `FirstName`. */
export function pascalCase(text: string): string {
  return text.replace(/(?:^|[^A-Za-z\d]+)([A-Za-z\d]?)/g, (_, first: string) => first.toUpperCase());
}

export function camelCase(text: string): string {
  return pascalCase(text).replace(/^./, (first) => first.toLowerCase());
}

/** Hands out the identifiers of one module, each once. Whoever asks first gets the plain name. */
export class Names {
  private readonly taken: Set<string>;
  private readonly lastSuffix = new Map<string, number>();

  constructor(fixed: readonly string[] = []) {
    this.taken = new Set(fixed);
  }

  allocate(wanted: string): string {
    const base = wanted.replace(/[^\w$]/g, '_').replace(/^(?=\d|$)/, '_');
    let name = base;
    while (this.taken.has(name) || RESERVED.has(name)) {
      const suffix = (this.lastSuffix.get(base) ?? 1) + 1;
      this.lastSuffix.set(base, suffix);
      name = `${base}_${suffix}`;
    }
    this.taken.add(name);
    return name;
  }
}
