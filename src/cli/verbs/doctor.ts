import type { Command } from 'commander';
import { counted, printableLine } from '../../protocol/text';
import { paint, type Style } from '../colour';
import type { Finding } from '../doctor/finding';
import { EXIT } from '../exit-codes';
import { example, print, printError, printJson, type JsonOption } from '../output';
import { withProgress } from '../progress';

const RESULT_STYLE: Record<Finding['result'], Style> = {
  ok: 'green',
  warning: 'yellow',
  failed: 'red',
};
const RESULT_WIDTH = 'warning'.length;

export function define(command: Command): void {
  command
    .description('check the set-up, and say how to fix what fails')
    .option('--json', 'print an array of {check, result, detail, fix}')
    .addHelpText('after', example('agents doctor'))
    .action(async ({ json }: JsonOption) => {
      const { examine } = await import('../doctor/examine');
      const findings = await withProgress('checking', examine());
      if (json) printJson(findings);
      else printFindings(findings);
      const failed = findings.filter(({ result }) => result === 'failed');
      if (failed.length === 0) return;
      const names = failed.map(({ check }) => check).join(', ');
      printError(`${counted(failed.length, 'check')} failed: ${names}`);
      process.exitCode = EXIT.failed;
    });
}

function printFindings(findings: Finding[]): void {
  const width = Math.max(...findings.map(({ check }) => check.length));
  for (const { check, result, detail, fix, offers } of findings) {
    const mark = paint(RESULT_STYLE[result], result.padEnd(RESULT_WIDTH));
    const aside = offers ? paint('dim', ` (${printableLine(offers)})`) : '';
    print(`${mark}  ${printableLine(`${check.padEnd(width)}  ${detail}`)}${aside}`);
    if (fix) print(`${' '.repeat(RESULT_WIDTH + width + 4)}${paint('dim', printableLine(fix))}`);
  }
}
