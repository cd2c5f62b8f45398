import { errorRule, warningRule } from '../diagnostic.js';
import { quote } from '../wording.js';

export const rules = {
  unknownShape: errorRule<{ name: string; help: string }>({
    code: 'ATLAS050',
    title: 'Unknown shape',
    explanation:
      'A shape is built in, or named under `shapes:` in the same file or in a `*.shapes.yaml` file. A shapes file sees only the shapes files.',
    word: ({ name, help }) => ({ message: `unknown shape ${quote(name)}`, help }),
  }),
  shapeSpelling: errorRule({
    code: 'ATLAS051',
    title: 'A shape is spelled as in another language',
    explanation:
      'Habits from TypeScript, JSON Schema and SQL, such as `Line[]`, `[Line] | null`, `enum(a, b)`, `integer` and `{ type: string, required: true }`, get a message with the spelling that Atlas uses.',
  }),
  badConstraint: errorRule({
    code: 'ATLAS052',
    title: 'A range, pattern, enum or union is malformed',
    explanation:
      'A range is `min..max`, with either end left out. `$pattern` is a JavaScript regular expression in Unicode mode, for strings. `$size` suits strings, lists and maps, and `$open` objects. Each variant of a union is an object without the tag field.',
  }),
  endlessShape: errorRule({
    code: 'ATLAS053',
    title: 'A recursive shape has no way out',
    explanation:
      'Every value of the shape would have to hold another, so none exists. Make one step optional, nullable or a list, or add a variant that ends it.',
  }),
  unsuitableShape: errorRule({
    code: 'ATLAS054',
    title: 'The shape does not suit its place',
    explanation:
      "Inputs, facts, sent commands, view rows and the actor are objects. A record cannot be null, which stands for no record. A view's key is a required string, enum or int.",
  }),
  nullInEnum: warningRule<{ meant: string }>({
    code: 'ATLAS055',
    title: '`null` inside an enum is text',
    explanation: 'An enum lists strings. To allow null, put `| null` after the closing bracket.',
    word: ({ meant }) => ({
      message: 'inside `enum( )`, `null` is the text "null"',
      help: `To allow null, write ${quote(meant)}.`,
    }),
  }),
  slowPattern: errorRule<{ repetition: string }>({
    code: 'ATLAS056',
    title: 'A pattern can take exponential time',
    explanation:
      'When a repeated group can match one text in several ways, as in `(a+)+` or `(\\w+ ?)*`, JavaScript tries every combination before it refuses a value, and a few dozen characters stall the process. A group that is repeated at most 8 times is exempt. Lookarounds and `\\b` are taken to hold, and a backreference to be one character. Patterns that are only polynomial, such as `\\s+$`, are accepted: give their strings a maximum length, which is checked first.',
    word: ({ repetition }) => ({
      message: `${quote(repetition)} can match the same text in many ways, so a short value could stall the server`,
      help: 'Leave one way to split the text: `\\w+( \\w+)*` for `(\\w+ ?)+`, and `[a-z]+` for `([a-z]+)+`.',
    }),
  }),
};
