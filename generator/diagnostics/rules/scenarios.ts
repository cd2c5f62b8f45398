import { errorRule } from '../diagnostic.js';

export const rules = {
  malformedStep: errorRule({
    code: 'ATLAS120',
    title: "A scenario's step does not do exactly one thing",
    explanation:
      'A scenario has at least one step. Each has one of `dispatch`, `query`, `record`, `advance`, `task`, `hold`, `release` and `deliver`, and only the keys that go with that one. A task ends in one way: `send`, `fail` or `retry`.',
  }),
  unknownInStep: errorRule({
    code: 'ATLAS121',
    title: 'A step names something that the system does not have',
    explanation:
      'Commands, queries, tasks, collections and capabilities in a scenario must be declared in a spec, and be of the kind that the step takes.',
  }),
  beyondContract: errorRule({
    code: 'ATLAS122',
    title: "A step expects or sends what is not in the handler's contract",
    explanation:
      "A scenario adds nothing to a contract. A code, fact, sent command or timer that a step expects must be in an example of the handler or in its lists. A step's `expect` is about its own decision, and not about the reactions to it. A `task` step sends only what that task may send.",
  }),
  unsaved: errorRule({
    code: 'ATLAS123',
    title: 'A `$saved` names nothing, or a `save` has nothing to keep',
    explanation:
      '`save: loan` keeps the result of a command or query, a record, or the input of a task. Later steps of the same scenario use it as `{ $saved: loan.dueAt }`.',
  }),
  notHeld: errorRule({
    code: 'ATLAS124',
    title: 'A step releases or delivers to what is not held',
    explanation:
      'Everything is delivered after each step, so `deliver` and `release` mean something only after a `hold` of the same capability.',
  }),
  twinScenarios: errorRule({
    code: 'ATLAS125',
    title: 'Two scenarios, or two scenario files, have one name',
    explanation:
      "A scenario's name is the name of its test, and a file's name is that of the generated test file, on any disk.",
  }),
};
