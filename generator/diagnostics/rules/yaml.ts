import { errorRule, type Span } from '../diagnostic.js';
import { SPEC_LIMITS } from '../limits.js';
import { quote } from '../wording.js';

export const rules = {
  syntax: errorRule({
    code: 'ATLAS030',
    title: 'The file is not valid YAML',
    explanation:
      'Specs are YAML 1.2, saved as UTF-8 and indented with spaces. Text that holds `: ` or ` #`, or starts with a sign such as `*`, `@` or a backtick, needs quotes. The rest of the file is checked once it parses; other files are checked meanwhile.',
  }),
  duplicateKey: errorRule<{ key: string; first: Span }>({
    code: 'ATLAS031',
    title: 'A key is given twice',
    explanation: 'Each key stands once in a mapping. Only a key that came from a `<<` merge may be overridden.',
    word: ({ key, first }) => ({
      message: `duplicate key ${quote(key)}`,
      help: 'Remove or rename one of the two, or join what they hold.',
      related: [{ at: first, label: 'first given here' }],
    }),
  }),
  emptyFile: errorRule<void>({
    code: 'ATLAS032',
    title: 'The file is empty',
    explanation: 'Every YAML file under `specs/` is read as a spec, and this one holds nothing, or only comments.',
    word: () => ({
      message: 'this file is empty',
      help: 'Delete it, or fill it in: a capability starts with `capability: its-name`, a shapes file with `shapes:`, and a scenarios file with `scenarios:`.',
    }),
  }),
  severalDocuments: errorRule<void>({
    code: 'ATLAS033',
    title: 'The file holds several documents',
    explanation:
      'A file holds one capability, whose decide module is found by the name of the file. A `---` before or after it is fine.',
    word: () => ({
      message: 'a second YAML document starts here, but a file holds only one',
      help: 'Move it to a file of its own, or remove the `---` if both parts belong together.',
    }),
  }),
  limit: errorRule({
    code: 'ATLAS034',
    title: 'The spec is past a limit',
    explanation: `A file holds at most ${SPEC_LIMITS.fileBytes / 2 ** 20} MiB, nests at most ${SPEC_LIMITS.nesting} levels deep, and its aliases add at most ${SPEC_LIMITS.aliasedValues.toLocaleString('en-US')} values. See [Limits](spec-language.md#limits).`,
  }),
  alias: errorRule({
    code: 'ATLAS035',
    title: 'An alias or merge cannot be resolved',
    explanation:
      'An alias `*name` repeats the value marked `&name` earlier in the same file, and cannot stand inside that value. `<<` merges a mapping, or a list of mappings.',
  }),
  alteredScalar: errorRule({
    code: 'ATLAS036',
    title: 'YAML would change this value',
    explanation:
      'Without quotes YAML reads `007` as 7, `1.10` as 1.1 and `true` as a boolean, and rounds 9007199254740993. Quote what is text. Where a number is declared, `1.10` is simply 1.1; where no shape says which is meant, it is a warning. `NO`, `on` and dates are always text.',
  }),
  indentation: errorRule({
    code: 'ATLAS037',
    title: 'A key is at the wrong indentation',
    explanation:
      'The YAML is valid, but a key such as `examples` stands where names are declared. What follows it in that block is checked once it is in its place.',
  }),
};
