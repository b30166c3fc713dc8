// A small agent with a line prompt, which logs what it is given. A word in a paste sets off a mishap:
// LATE is drawn only on SIGUSR2, ASK opens a dialog then, and STUCK is never let go of.
import { execFileSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const AGENTS = fileURLToPath(new URL('../../bin/agents.js', import.meta.url));
const log = (event, text) => appendFileSync('toy.log', `${JSON.stringify([event, text])}\n`);
const write = (text) => process.stdout.write(text);
const state = (name) => `\x1b]7501;state=${name}\x1b\\`;
const report = (...args) =>
  execFileSync(process.execPath, [AGENTS, 'report', process.env.AGENTS_NAME, ...args]);

let line = '';
let asking = false;
let turns = 0;

const draw = () => write(`\x1b[H\x1b[2J${state('idle')}toy> ${line.replaceAll('\n', ' ')}`);

function submit() {
  if (line.includes('STUCK')) return log('stuck', line);
  log('prompt', line);
  if (line === '/exit') {
    write('\x1b[?2004l\x1b]7501;state=clear\x1b\\\r\n');
    process.exit(0);
  }
  write(`\r\n${state('working')}`);
  if (line.startsWith('say ')) {
    report('start', '--turn', `t${++turns}`);
    report('stop', '--turn', `t${turns}`, '--answer', line.slice(4).trim());
  }
  line = '';
  draw();
}

function take(token) {
  if (asking) {
    log('answer', token);
    asking = false;
  } else if (token.startsWith('\x1b[200~')) {
    line += token.slice(6, -6);
    if (/LATE|ASK/.test(token)) return log('paste', line);
  } else if (token === '\r') return submit();
  else line = token === '\x15' || token === '\x03' ? '' : line + token;
  draw();
}

process.on('SIGUSR2', () => {
  asking = line.includes('ASK');
  if (asking) write(`\x1b[H\x1b[2J${state('blocked')}Allow it? `);
  else draw();
});

let unread = '';
process.stdin.setRawMode(true).setEncoding('utf8');
process.stdin.on('data', (chunk) => {
  unread += chunk;
  for (let token; (token = /^(\x1b\[200~.*?\x1b\[201~|[^\x1b])/su.exec(unread)?.[0]);) {
    unread = unread.slice(token.length);
    take(token);
  }
});
write('\x1b[?2004h');
draw();
