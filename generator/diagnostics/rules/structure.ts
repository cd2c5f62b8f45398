import { errorRule, type Span, warningRule } from '../diagnostic.js';
import { quote } from '../wording.js';

export const rules = {
  unknownKey: errorRule<{ key: string; owner: string; help: string }>({
    code: 'ATLAS040',
    title: 'Unknown key',
    explanation:
      'A key that Atlas does not know would be ignored, so it is refused. Free-form values, such as anchors for examples, go under the top-level `fixtures:`.',
    word: ({ key, owner, help }) => ({ message: `unknown key ${quote(key)} in ${owner}`, help }),
  }),
  missingKey: errorRule<{ key: string; owner: string; help: string }>({
    code: 'ATLAS041',
    title: 'A required key is missing',
    explanation: 'Some keys have no safe default, such as the `access` of a command or query.',
    word: ({ key, owner, help }) => ({ message: `${owner} has no ${quote(key)}`, help }),
  }),
  wrongValue: errorRule({
    code: 'ATLAS042',
    title: 'A key has the wrong kind of value',
    explanation: 'The message says what belongs there. [The spec language](spec-language.md) lists every key.',
  }),
  badName: errorRule({
    code: 'ATLAS043',
    title: 'A name is not in the form for its kind',
    explanation:
      'Capabilities are kebab-case. Commands, facts, queries, tasks and shapes are PascalCase. Collections, views, reads and key functions are one word of letters, digits, `-` and `_`. A field may have any name that does not start with `$`.',
  }),
  duplicateName: errorRule<{ kind: string; name: string; first: Span; help: string }>({
    code: 'ATLAS044',
    title: 'A name is declared twice',
    explanation:
      'Each capability, collection, view, fact, query and shared shape has one owner in the whole system. The first name of a renamed capability, collection or fact stays taken, because what is stored is kept under it.',
    word: ({ kind, name, first, help }) => ({
      message: `the ${kind} ${quote(name)} is declared twice`,
      help,
      related: [{ at: first, label: 'also declared here' }],
    }),
  }),
  unknownName: errorRule({
    code: 'ATLAS045',
    title: 'Unknown name',
    explanation:
      'The collection, view, read, fact, command or field is not declared. A name that is misspelt in the same way in several places of a file is reported once.',
  }),
  unportableName: errorRule({
    code: 'ATLAS046',
    title: 'A name would not work on every disk',
    explanation:
      'A capability names a folder under `generated/`, and its file names its decide module. Windows reserves names such as `con` and `aux`, and neither Windows nor macOS tells `Loans.yaml` from `loans.yaml`. A path that holds `#`, `?`, `%` or a backslash cannot be imported.',
  }),
  cannotAllow: errorRule({
    code: 'ATLAS047',
    title: '`allow` names something other than a warning',
    explanation: '`allow: [ATLAS011]` on a handler silences that warning there. Errors cannot be silenced.',
  }),
  badSchedule: errorRule({
    code: 'ATLAS048',
    title: 'An `every` schedule cannot run',
    explanation:
      'Only an `internal` command that needs no input can be sent on a schedule. `cron` is a cron expression that matches some time, and `zone` an IANA name or minutes east of UTC.',
  }),
  unusedStatus: warningRule({
    code: 'ATLAS049',
    title: '`statuses` names a code that no handler rejects with',
    explanation:
      'The entry has no effect, and neither has one for a code of the runtime, whose status is fixed. It is an error when it looks like a misspelling of a real code, which would then answer 422.',
  }),
};
