import { errorRule, warningRule } from '../diagnostic.js';
import { quote } from '../wording.js';

export const rules = {
  missingExample: errorRule<{ command: string; lacks: 'accepting' | 'rejecting' }>({
    code: 'ATLAS009',
    title: 'A command lacks an accepting or a rejecting example',
    explanation:
      "The examples are the contract, so every command needs one that it accepts (an error). Having none that it rejects is a warning; any code will do, the runtime's own included.",
    word: ({ command, lacks }) =>
      lacks === 'accepting'
        ? {
            message: `the command ${quote(command)} has no accepting example`,
            help: 'Add one under `examples:`, with what it writes, emits or sends:\n- name: what it does\n  input: { … }\n  expect: { emits: [] }',
          }
        : {
            severity: 'warning',
            message: `the command ${quote(command)} has no rejecting example`,
            help: 'Add one with `expect: { rejects: its-code }`. If it never rejects, say so with `allow: [ATLAS009]`.',
          },
  }),
  rejectionCode: errorRule({
    code: 'ATLAS015',
    title: 'A rejection code is malformed, unknown or never produced',
    explanation:
      "A code is a kebab-case constant, such as `loan-exists`. A handler's codes are those that its examples expect and those in its `rejects:` list. The decide module may use no other, and it or its helpers must produce each one in the list.",
  }),
  foreignWrite: errorRule({
    code: 'ATLAS017',
    title: 'A write or removal names a collection that the capability does not own',
    explanation:
      'Only its owner changes a collection. Send the owner a command, or emit a fact that it reacts to. What must change atomically belongs in one capability.',
  }),
  valueMisfit: errorRule({
    code: 'ATLAS070',
    title: 'A value does not fit its shape',
    explanation:
      'Inputs, facts, state, actors, matchers and `$default`s are checked against their shapes. The input of an example that expects `invalid-input`, `unauthenticated` or `forbidden` is not.',
  }),
  badExpectation: errorRule({
    code: 'ATLAS071',
    title: 'An `expect` is empty or can never hold',
    explanation:
      'An example expects either a rejection, with `rejects` and perhaps `params`, or an acceptance, with any of the other keys. A record is named `collection/key`.',
  }),
  untestedUpgrade: warningRule<{ name: string; version: number }>({
    code: 'ATLAS072',
    title: 'An upgrade has no example',
    explanation: 'An upgrade runs on stored data, where a mistake is costly to undo. Show what it makes of one value.',
    word: ({ name, version }) => ({
      message: `the upgrade of ${quote(name)} from version ${version} has no example`,
      help: 'Add `examples:` beside `from`, each with a `name`, an old `value` and what to `expect` of the new one.',
    }),
  }),
};
