export const SPEC_LIMITS = {
  fileBytes: 2 * 1024 * 1024,
  /** Levels of lists and mappings in a file, aliases included. */
  nesting: 64,
  /** The values that aliases add to one file. A long text counts once for each `charactersPerValue`. */
  aliasedValues: 500_000,
  charactersPerValue: 32,
  /** Named shapes that are each just another name for the next. */
  shapeRenames: 32,
  /** Each one doubles the combinations that need an index. */
  optionalEqualities: 8,
  patternLength: 1000,
  sqlLength: 20_000,
  /** Operators, joins and unions on top of each other. A pair of brackets counts as four. */
  sqlDepth: 120,
  /** Mistakes met in one file, or between files, before the search stops. */
  mistakes: 1000,
} as const;
