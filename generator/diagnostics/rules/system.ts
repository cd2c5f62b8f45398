import { errorRule, type Span, warningRule } from '../diagnostic.js';
import { quote } from '../wording.js';

export interface Handled {
  readonly kind: string;
  readonly capability: string;
  readonly at: Span;
}

export const rules = {
  badOnRejected: errorRule({
    code: 'ATLAS083',
    title: 'This entry of `onRejected` is not allowed',
    explanation:
      'An entry is named after a command under `sends`. Its value is `ignore`, or another command, which is `internal` and takes the same payload. A task never rejects, and has `onFailure`.',
  }),
  duplicateCommand: errorRule<{ name: string; first: Handled; second: Handled }>({
    code: 'ATLAS001',
    title: 'Two capabilities declare the same command',
    explanation:
      'A command is routed by its name alone, so it has one handler in the whole system. Tasks are sent in the same way and share those names.',
    word: ({ name, first, second }) => ({
      message:
        first.kind === second.kind
          ? `the ${first.kind} ${quote(name)} is declared by both ${quote(first.capability)} and ${quote(second.capability)}`
          : `${quote(name)} is both a ${first.kind} of ${quote(first.capability)} and a ${second.kind} of ${quote(second.capability)}`,
      help: 'Rename one of them. For several capabilities to act on one event, emit a fact and give each a reaction.',
      related: [{ at: first.at, label: 'also declared here' }],
    }),
  }),
  unhandledSend: errorRule<{ name: string; help: string }>({
    code: 'ATLAS004',
    title: 'Nothing handles a type in `sends`',
    explanation: 'Whatever is sent, scheduled or named by `onFailure` is a command or task of some capability.',
    word: ({ name, help }) => ({ message: `no capability has a command or task ${quote(name)}`, help }),
  }),
  cycle: warningRule<{ path: readonly string[]; related: readonly { at: Span; label: string }[] }>({
    code: 'ATLAS011',
    title: 'Handlers form a cycle of facts and commands',
    explanation:
      'Unless some handler in it rejects, the cycle runs until `maxDepth` makes a dead letter. A loop through a timer or a task is no cycle, nor is a paged command that sends itself. `allow: [ATLAS011]` on any handler of the cycle silences it.',
    word: ({ path, related }) => ({
      message: `these handlers form a cycle: ${path.join(' → ')}`,
      help: 'Make sure that one of them ends it, and give that one `allow: [ATLAS011]`.',
      related,
    }),
  }),
  badTimer: errorRule({
    code: 'ATLAS027',
    title: 'A scheduled type is missing from `sends`, or is not `internal`',
    explanation:
      "A timer is a sent command that waits, so it is listed under the capability's `sends`. Its handler is `internal`, so that no caller can fire it early.",
  }),
  contractMisfit: errorRule({
    code: 'ATLAS080',
    title: 'The other side does not satisfy a `shape`, `needs` or `sends`',
    explanation:
      "Every record must fit the `shape` that reads it, every fact the `needs` of its consumers, and every sent payload the receiver's input. A field may not be missing, optional, nullable or wider on the giving side, and a reader may not drop a `sensitive` mark. Readers ignore surplus fields; receivers refuse them, even with an `$open` input.",
  }),
  unknownFact: errorRule<{ name: string; help: string }>({
    code: 'ATLAS081',
    title: 'Nobody emits the fact',
    explanation: 'A reaction or projection is named after a fact that some capability declares under `emits`.',
    word: ({ name, help }) => ({ message: `no capability emits the fact ${quote(name)}`, help }),
  }),
  sensitiveLeak: errorRule<{ field: string; carrier: string; marked?: Span | undefined }>({
    code: 'ATLAS082',
    title: 'A sensitive field is in a message or view',
    explanation:
      'Facts, sent commands, timers and views are copied to places where a value cannot be erased. Keep a sensitive value in a record, pass its key, and read the record where the value is needed.',
    word: ({ field, carrier, marked }) => ({
      message: `${field ? `the sensitive field ${quote(field)}` : 'a sensitive value'} cannot be in ${carrier}`,
      help: "Keep the value in a record and pass that record's key. A handler or task that needs it can read it there.",
      ...(marked && { related: [{ at: marked, label: 'marked sensitive here' }] }),
    }),
  }),
};
