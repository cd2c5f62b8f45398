import type { Command } from 'commander';
import { type Invocation, Misuse } from '../../../runtime/spec-entry.js';
import type { operator as Operator } from '../../../runtime/tools-entry.js';
import { applicationOf, type Example, examples, wholeNumber } from '../invocation.js';

type Work = (operator: typeof Operator, session: Operator.Session) => Promise<void>;

const DATABASE = '\nIt works on DATABASE_URL (and ATLAS_SCHEMA), or else on the embedded database in .atlas/.';

function add(parent: Command, name: string, description: string, ...shown: Example[]): Command {
  return parent
    .command(name)
    .description(description)
    .option('--json', 'print JSON, for tools')
    .addHelpText('after', `${DATABASE}\n${examples(...shown)}`);
}

async function operate(invocation: Invocation, command: Command, work: Work, migrates = false): Promise<void> {
  const { operator } = await import('../../../runtime/tools-entry.js');
  const { json, embedded } = command.optsWithGlobals<{ json?: boolean; embedded?: boolean }>();
  await operator.withSession(invocation, await applicationOf(invocation), { json, migrates, embedded }, (session) =>
    work(operator, session),
  );
}

function asCall(invocation: Invocation, command: Command, kind: 'command' | 'query'): Command {
  return command
    .argument(`<${kind}>`, 'its name')
    .argument('[input]', 'JSON, @file.json, or - for standard input (default: {})')
    .option('--input <input>', 'the same, as an option')
    .option('--as, --actor <actor>', 'who asks: ada, grace:admin,staff, system, or JSON (default: anonymous)')
    .option('--tenant <tenant>', 'the tenant in which it is asked')
    .action(async (type: string, argument: string | undefined, options: Operator.CallOptions & { input?: string }) => {
      if (argument !== undefined && options.input !== undefined)
        throw new Misuse('the input is given twice', 'Give it as an argument or with --input.');
      const input = argument ?? options.input ?? '{}';
      const { operator } = await import('../../../runtime/tools-entry.js');
      await operator.call(invocation, await applicationOf(invocation), { ...options, kind, type, input });
    });
}

function addCalls(program: Command, invocation: Invocation): void {
  const dispatch = add(
    program,
    'dispatch',
    'dispatch one command',
    [`atlas dispatch CancelOrder '{"orderId":"o1"}' --as grace:admin`, 'as grace, an admin'],
    ['atlas dispatch PlaceOrder @order.json --as ada --id k1', 'at most once, however often it is run'],
  );
  asCall(invocation, dispatch, 'command')
    .option('--id <key>', 'an idempotency key')
    .option('--drain', 'then deliver all that waits, tasks too (the default on the embedded database)')
    .option('--no-drain', 'leave delivery to other processes (the default on PostgreSQL)');
  const query = add(program, 'query', 'ask one query', ['atlas query MyOrders --as ada', 'with an empty input']);
  asCall(invocation, query, 'query');
}

function addLetterAction(
  letters: Command,
  invocation: Invocation,
  name: 'retry' | 'discard',
  description: string,
): void {
  const shown: Example[] = [
    [`atlas dead-letters ${name} <id>`, 'one letter'],
    [`atlas dead-letters ${name} --all`, 'every letter, oldest first'],
  ];
  add(letters, name, description, ...shown)
    .argument('[ids...]', 'the letters, as the list shows them')
    .option('--all', 'every letter')
    .action(async (ids: string[], { all = false }: { all?: boolean }, command: Command) => {
      if (all === ids.length > 0) throw new Misuse(`${name} needs either the ids of letters or --all`);
      for (const option of ['limit', 'discarded'])
        if (letters.getOptionValueSource(option) === 'cli')
          throw new Misuse(`--${option} is for listing, not for ${name}`);
      const { tenant } = letters.opts<{ tenant?: string }>();
      if (tenant !== undefined && !all) throw new Misuse('--tenant goes with --all, not with the ids of letters');
      await operate(invocation, command, (operator, session) => operator[`${name}Letters`](session, ids, tenant));
    });
}

function addDeadLetters(program: Command, invocation: Invocation): void {
  const shown: Example[] = [
    ['atlas dead-letters', 'what failed, and why'],
    ['atlas dead-letters --json', 'with each payload'],
  ];
  const list = (_options: unknown, command: Command): Promise<void> =>
    operate(invocation, command, (operator, session) =>
      operator.listLetters(session, letters.opts<{ limit: number }>()),
    );
  const letters = add(program, 'dead-letters', 'list, retry or discard the messages that failed for good', ...shown)
    .option('--limit <number>', 'the most to list', wholeNumber(1, 1_000_000), 100)
    .option('--discarded', 'list the copies of discarded letters')
    .option('--tenant <tenant>', "only this tenant's, also with `retry --all` and `discard --all`")
    .action(list);
  add(letters, 'list', 'list them, oldest first (the default)', ...shown).action(list);
  addLetterAction(letters, invocation, 'retry', "run each letter's handler again");
  addLetterAction(
    letters,
    invocation,
    'discard',
    'give up on letters without running them; it prints each, and keeps a copy',
  );
}

function addTenants(program: Command, invocation: Invocation): void {
  const list = (_options: unknown, command: Command): Promise<void> =>
    operate(invocation, command, (operator, session) => operator.listTenants(session));
  const listing: Example = ['atlas tenants list', 'one name a line'];
  const exporting: Example = ['atlas tenants export acme > acme.jsonl', 'complete if its last line has the kind "end"'];
  const erasing: Example = ['atlas tenants erase acme --confirm acme', 'for good; run it again if it is cut short'];
  const tenants = add(program, 'tenants', 'list, export or erase tenants', listing, exporting, erasing).action(list);
  add(tenants, 'list', 'list them by name (the default)', listing).action(list);
  add(tenants, 'export', "write a tenant's records and messages as JSON Lines", exporting, [
    "atlas tenants export acme --after 'todos/t7' > rest.jsonl",
    'go on after a kill',
  ])
    .argument('<tenant>', 'its name')
    .option('--after <place>', 'the `place` of the last whole line of an export that was cut short')
    .action((tenant: string, { after }: { after?: string }, command: Command) =>
      operate(invocation, command, (operator, session) => operator.exportTenant(session, tenant, after)),
    );
  add(tenants, 'erase', "remove all of a tenant's own data, which cannot be undone", erasing)
    .argument('<tenant>', 'its name')
    .option('--confirm <tenant>', 'its name again; without it, nothing is erased')
    .action((tenant: string, { confirm }: { confirm?: string }, command: Command) =>
      operate(invocation, command, (operator, session) => operator.eraseTenant(session, tenant, confirm)),
    );
}

export function addOperatorCommands(program: Command, invocation: Invocation): void {
  addCalls(program, invocation);
  program
    .command('migrate')
    .description('create the tables and indexes that the specs need, and build new views')
    .option('--prune', 'then drop the views and indexes that only earlier releases used, and retired collections')
    .option('--json', 'print JSON, for tools')
    .option('--embedded', 'use the embedded database in .atlas/, in place of DATABASE_URL')
    .addHelpText(
      'after',
      `\nIt needs DATABASE_URL (with ATLAS_SCHEMA and ATLAS_PARTITIONS, if any) or --embedded.\n${examples(['atlas migrate', 'as the release step of a deploy'])}`,
    )
    .action(({ prune }: { prune?: boolean }, command: Command) =>
      operate(invocation, command, (operator, session) => operator.migrate(session, prune), true),
    );
  add(program, 'status', 'show the lag of consumers and views, and count timers, tasks and dead letters', [
    'atlas status --json',
    'for a monitor',
  ]).action((_options: unknown, command: Command) =>
    operate(invocation, command, (operator, session) => operator.status(session)),
  );
  add(program, 'trace', 'show the tree of messages that a command caused', ['atlas trace <id>', 'as a tree'])
    .argument('<id>', "the id in the command's outcome, or a rootId from a log or dead letter")
    .action((id: string, _options: unknown, command: Command) =>
      operate(invocation, command, (operator, session) => operator.trace(session, id)),
    );
  addDeadLetters(program, invocation);
  addTenants(program, invocation);
  add(program, 'rebuild', 'project a view again from every fact', [
    'atlas rebuild orders',
    'after mending a projection',
  ])
    .argument('<view>', 'its name')
    .action((view: string, _options: unknown, command: Command) =>
      operate(invocation, command, (operator, session) => operator.rebuild(session, view)),
    );
}
