// Guards, unique values, `meta` and unread writes, as examples and `readState` see them.
import { describe, expect, test } from 'vitest';
import { decide } from '../../../runtime/decide/decide.js';
import { handlersOf } from '../../../runtime/decide/handler.js';
import { readState } from '../../../runtime/decide/reads.js';
import { examplesOf } from '../../../runtime/testing/examples/index.js';
import { registryOf } from '../../support/registry.js';

function capabilityWith(reads: string, Act, more = 'access: public') {
  const spec = `
capability: club
owns:
  notes: { record: { ownerId: string | null }, indexes: [[ownerId]] }
  users:
    record: { email: string, nick?: string }
    unique: [{ fields: [email], fold: true, or: email-taken }, { fields: [nick], or: nick-taken }]
commands:
  Act:
    ${more}
    input: { id?: string, ids?: [string] }
    output: json
    reads: { ${reads} }
    examples: [{ name: any, expect: { emits: [] } }]
`;
  return registryOf({ spec, handlers: { commands: { Act } } }).capabilities[0];
}

const echo = ({ state, meta }, d) => d.accept({ result: { state, names: Object.keys(state), meta } });
const check = (reads, example, Act = echo, more?) =>
  examplesOf(capabilityWith(reads, Act, more), { spec: 'specs/club.yaml' }).command('Act')('shows it', example);
const as = (id, ...roles) => ({ id, roles });
const accepted = { emits: [] };

describe('guards', () => {
  const OWNED = 'note: { from: notes, key: input.id, or: no-note, owner: { field: ownerId, unless: [admin] } }';

  test.each([
    ['the owner', as('ada'), 'ada', accepted],
    ['another', as('bob'), 'ada', { rejects: 'no-note' }],
    ['a role under unless', as('bob', 'admin'), 'ada', accepted],
    ['SYSTEM', undefined, 'ada', accepted],
    ['a caller who only has the role system', as('bob', 'system'), 'ada', { rejects: 'no-note' }],
    ['an anonymous caller, though nobody owns it', null, null, { rejects: 'no-note' }],
  ])('owner meets %s', (_, actor, ownerId, expect) => {
    check(OWNED, { actor, input: { id: 'n1' }, state: { note: { ownerId } }, expect });
  });

  test('or rejects a null key, and owner may have its own code', () => {
    check(OWNED, { expect: { rejects: 'no-note' } });
    const reads = 'note: { from: notes, key: input.id, or: no-note, owner: { field: ownerId, or: not-yours } }';
    const state = { note: { ownerId: 'ada' } };
    check(reads, { actor: as('bob'), input: { id: 'n1' }, state, expect: { rejects: 'not-yours' } });
  });

  test("of many keys, another's record and none give the same answer", () => {
    const reads = 'notes: { from: notes, key: input.ids, or: no-note, owner: ownerId }';
    for (const a of [{ ownerId: 'ada' }, null]) {
      const expect = { rejects: 'no-note', params: { key: 'a' } };
      check(reads, { actor: as('bob'), input: { ids: ['a', 'b'] }, state: { notes: { a } }, expect });
    }
  });

  test('they apply in order, and absent is left out of the state', () => {
    const reads =
      'old: { from: notes, key: input.id, absent: exists }, user: { from: users, key: input.id, or: no-user }';
    const [input, user] = [{ id: 'a' }, { email: 'a' }];
    check(reads, { input, state: { old: { ownerId: null } }, expect: { rejects: 'exists' } });
    check(reads, { input, state: { old: { ownerId: null }, user }, expect: { rejects: 'exists' } });
    check(reads, { input, expect: { rejects: 'no-user' } });
    check(reads, { input, state: { user }, expect: { result: { names: ['user'] } } });
  });

  test('one pass asks for all that needs no state, and a guard wins over what a later read throws', () => {
    const reads = `note: { from: notes, key: input.id, or: no-note },
      page: { from: notes, where: { ownerId: input.id }, limit: 1 },
      user: { from: users, by: { email: input.id } },
      chained: { from: notes, where: { ownerId: state.note.ownerId }, limit: 1 },
      bad: { from: notes, key: input.ids }`;
    const [handler] = handlersOf(capabilityWith(reads, echo));
    const asked = [];
    const pass = (note) => {
      const scope = { input: { id: 'a', ids: ['\0'] }, actor: null, now: '', meta: {}, state: {} };
      const answer = (value) => (read) => {
        asked.push(read.name);
        return note === undefined ? undefined : value;
      };
      const source = { keyed: answer(note), unique: answer(null), page: answer({ keys: [] }), folds: () => false };
      const records = readState(handler, scope, source);
      return records && decide(handler, scope, records, String);
    };
    expect(pass(undefined)).toBeUndefined();
    expect(asked).toEqual(['note', 'page', 'user']);
    expect(pass(null)).toEqual({ accepted: false, code: 'no-note', params: {} });
    expect(() => pass({ ownerId: 'a' })).toThrow(expect.objectContaining({ code: 'store-rejected' }));
  });
});

describe('unique values', () => {
  const BY = 'user: { from: users, by: { email: input.id }, or: no-user }';
  const state = { user: { $key: 'u1', email: 'Ada' } };
  const writing = (records) => (_, d) =>
    d.accept({
      write: Object.entries(records).flatMap(([key, value]) => (value ? [d.write('users', key, value)] : [])),
      remove: Object.entries(records).flatMap(([key, value]) => (value ? [] : [d.remove('users', key)])),
      result: null,
    });

  test('by gives the key, which later reads may use and which is not stored', () => {
    const Act = ({ state: { user, notes } }, d) =>
      d.accept({ write: [d.write('users', user.$key, { ...user, nick: 'a' })], result: Object.keys(notes) });
    const expect = { records: { 'users/u1': { nick: 'a' } }, result: ['u1'] };
    check(`${BY}, notes: { from: notes, key: [state.user.$key] }`, { input: { id: 'ADA' }, state, expect }, Act);
  });

  test('a null operand finds nothing, and an example cannot give a record that has another value', () => {
    check(BY, { expect: { rejects: 'no-user' } });
    expect(() => check(BY, { input: { id: 'bob' }, state, expect: accepted })).toThrow('the read asks for ["bob"]');
  });

  test.each([
    ['a repeat in another case', { u3: { email: 'ADA' } }, { rejects: 'email-taken' }],
    ['a repeat of the second entry', { u3: { email: 'c', nick: 'b' } }, { rejects: 'nick-taken' }],
    ['another case without fold', { u3: { email: 'c', nick: 'B' } }, accepted],
    ['a repeat within the decision', { u3: { email: 'c' }, u4: { email: 'c' } }, { rejects: 'email-taken' }],
    ['a swap', { u1: { email: 'bob' }, u2: { email: 'ada' } }, accepted],
    ['a value that a removal frees', { u1: null, u3: { email: 'ada' } }, accepted],
  ])('%s', (_, records, expect) => {
    const others = { 'users/u2': { email: 'bob', nick: 'b' } };
    check(BY, { input: { id: 'ada' }, state, others, expect }, writing(records));
  });
});

test('a record of a page may be written, unless the page is unchecked', () => {
  const Act = ({ state }, d) => d.accept({ remove: [d.remove('notes', state.page.keys[0])], result: null });
  const state = { page: { keys: ['n1'] } };
  check('page: { from: notes, limit: 1 }', { state, expect: { removes: ['notes/n1'] } }, Act);
  check('page: { from: notes, limit: 1, checked: false }', { state, expect: { rejects: 'effects-invalid' } }, Act);
});

test('meta follows the example, and paths may start at it', () => {
  const reads = 'notes: { from: notes, key: [meta.by] }';
  const meta = { by: 'ada', at: '2026-01-01T00:00:00.000Z' };
  check(reads, { actor: as('ada'), expect: { result: { meta, state: { notes: { ada: null } } } } });
  const given = { id: 'm2', rootId: 'm1', by: null, at: '2025-01-01T00:00:00.000Z' };
  check(reads, { actor: as('ada'), meta: given, expect: { result: { meta: given } } });
});

describe('an unread write', () => {
  const READ = 'note: { from: notes, key: input.id, absent: exists }';
  const under = (keyOf) => (context, d) =>
    d.accept({ write: [d.write('notes', keyOf(context, d), { ownerId: null })], result: null });
  const example = { actor: as('ada'), input: { id: 'ada' }, expect: accepted };

  test.each([
    ['the input', '', ({ input }) => input.id],
    ['a text made from the input', '', ({ input }) => `note-${input.id}`],
    ['another case than was read', READ, ({ input }) => input.id.toLowerCase()],
    ['a trimmed key', READ, ({ input }) => input.id.trim()],
  ])('under %s fails the example', (_, reads, keyOf) => {
    expect(() => check(reads, example, under(keyOf))).toThrow('Act lets its caller replace any record of notes');
    check(reads, example, under(keyOf), 'access: user\n    overwrites: [notes]');
    check(reads, { ...example, actor: as('ada', 'admin') }, under(keyOf), 'access: { roles: [admin] }');
  });

  test.each([
    ['the key that was read', READ, ({ input }) => input.id],
    ["the actor's id", '', ({ actor }) => actor.id],
    ["a key that holds the actor's id", '', ({ actor, input }) => `${actor.id}:${input.id}`],
    ['a fresh id', '', ({ input }, d) => `${input.id}:${d.id()}`],
    ['a fixed key', '', () => 'ada'],
  ])('under %s passes', (_, reads, keyOf) => check(reads, example, under(keyOf)));
});

describe('an input that the example leaves out', () => {
  const run = (input, keyOf, reads = '') => {
    const spec = `capability: club
owns: { notes: { record: {} } }
shapes: { Tree: { id?: uuid, below?: Tree } }
commands:
  Act: { access: user, input: ${input}, reads: { ${reads} }, examples: [{ name: any, expect: { emits: [] } }] }`;
    const Act = ({ input }, d) => d.accept({ write: [d.write('notes', String(keyOf(input) ?? d.id()), {})] });
    const [capability] = registryOf({ spec, handlers: { commands: { Act } } }).capabilities;
    examplesOf(capability, { spec: 'club.yaml' }).command('Act')('saves', { actor: as('ada'), expect: accepted });
  };

  test.each([
    ['{ id?: string(1..3) }', ({ id }) => id],
    ['{ id?: uuid }', ({ id }) => id],
    ['{ id?: int(1..5) }', ({ id }) => id],
    ['{ id: { $type: string | null, $default: null } }', ({ id }) => id],
    ['{ ids: { $type: [string], $default: [] } }', ({ ids }) => ids[0]],
    ['{ tree?: Tree }', ({ tree }) => tree?.id],
    ['{ id?: string, replace?: boolean }', ({ id, replace }) => (replace ? id : undefined)],
    ['{ id?: string, asCopy?: boolean }', ({ id, asCopy }) => (asCopy ? undefined : id)],
  ])('is filled in to find an unread write: %s', (input, keyOf) => {
    expect(() => run(input, keyOf)).toThrow('Act lets its caller replace any record of notes');
  });

  test('raises no alarm when its key is read, or when it only chooses between fixed keys', () => {
    run('{ id?: string }', ({ id }) => id, 'old: { from: notes, key: input.id, absent: exists }');
    run('{ note?: string }', ({ note }) => (note ? 'with' : 'without'));
  });
});

describe('a page that the read could not give', () => {
  const PAGE = 'page: { from: notes, where: { ownerId: { gt: input.id } }, limit: 2 }';
  const of = (...owners) => owners.map((ownerId) => ({ ownerId }));
  const giving = (page, others = {}) => ({ input: { id: 'b' }, state: { page }, others, expect: accepted });

  test.each([
    [{ items: of('c', 'd', 'e') }, "state.page has 3 items, but the read's `limit` is 2"],
    [{ items: of('c', 'd'), keys: ['n1'] }, 'needs as many `keys` as `items`'],
    [{ items: of('c', 'd'), keys: ['n1', 'n1'] }, 'has the key "n1" twice'],
    [{ items: of('b') }, 'state.page.items[0] has the ownerId "b", but the read asks for more than "b"'],
    [{ items: of('d', 'c') }, "are not in the read's order, [ownerId]"],
  ])('fails the example: %j', (page, message) => expect(() => check(PAGE, giving(page))).toThrow(message));

  test('a short page may go on, and a filter on the actor holds only an example that names one', () => {
    check(PAGE, giving({ items: of('c'), next: 'more' }));
    const mine = 'page: { from: notes, where: { ownerId: actor.id }, limit: 2 }';
    check(mine, giving({ items: of('ada') }));
    expect(() => check(mine, { ...giving({ items: of('ada') }), actor: as('bob') })).toThrow('asks for "bob"');
  });

  test('others may not hold what a read would find', () => {
    const other = (ownerId) => ({ 'notes/b': { ownerId } });
    expect(() => check(PAGE, giving({}, other('c')))).toThrow(/would find notes\/b.*move it to state.page.items/);
    expect(() => check(PAGE, giving({ items: of('d', 'e') }, other('c')))).toThrow('would find notes/b');
    check(PAGE, giving({ items: of('c', 'd') }, other('e')));
    check(PAGE, giving({}, other('a')));
    const example = { input: { id: 'b' }, others: { ...other('a'), 'users/u1': { email: 'B' } }, expect: accepted };
    expect(() => check('note: { from: notes, key: input.id }', example)).toThrow('move it to state.note');
    expect(() => check('user: { from: users, by: { email: input.id } }', example)).toThrow('move it to state.user');
  });

  test('a failure does not blame a read that is meant to find nothing', () => {
    const failing = (rejects) => () =>
      check('old: { from: notes, key: input.id, absent: exists }', { input: { id: 'a' }, expect: { rejects } });
    expect(failing('exists')).toThrow('no record for old');
    expect(failing('nick-taken')).toThrow(/^(?!.*no record for)/s);
  });
});
