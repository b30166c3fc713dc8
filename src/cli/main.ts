import { CommanderError } from 'commander';
import { AgentsError, codeOf, messageOf } from '../protocol/errors';
import { EXIT } from './exit-codes';
import { printError } from './output';
import { programFor } from './program';
import { VERBS } from './verbs';

/** Their arguments are other people's words, which can look like flags. */
const TAKE_TEXT = ['spawn', 'send', 'keys'];
/** A broker finds a request bad only for a value that the person gave. */
const BAD_USAGE = ['usage', 'bad_request'];

async function run(args: string[]): Promise<void> {
  const [first = 'tui', ...rest] = args;
  const program = await programFor(first);
  await program.parseAsync([first, ...rest], { from: 'user' });
}

function report(error: unknown, [verb = '']: string[]): number {
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return EXIT.done;
    const help = VERBS.some(({ name }) => name === verb)
      ? `agents ${verb} --help`
      : 'agents --help';
    const cause = error.message.replace(/^error: /, '');
    const escape = error.code === 'commander.unknownOption' && TAKE_TEXT.includes(verb);
    const hint = escape
      ? `Text that starts with "-" goes after "--". See "${help}".`
      : `See "${help}".`;
    if (error.code !== 'commander.help') printError(cause, hint);
    return EXIT.usage;
  }
  if (error instanceof Error && 'syscall' in error && error.syscall === 'uv_cwd') {
    printError('the current folder no longer exists', 'Change to another one.');
    return EXIT.failed;
  }
  printError(messageOf(error), error instanceof AgentsError ? error.hint : undefined);
  return BAD_USAGE.includes(codeOf(error) ?? '') ? EXIT.usage : EXIT.failed;
}

// A reader that has left, or a terminal that has hung up, is no failure of ours.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (['EPIPE', 'EIO'].includes(codeOf(error) ?? '')) process.exit();
    if (stream === process.stdout) printError(`cannot write the output: ${messageOf(error)}`);
    process.exit(EXIT.failed);
  });
}

const args = process.argv.slice(2);
run(args).catch((error: unknown) => (process.exitCode = report(error, args)));
