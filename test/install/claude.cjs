#!/usr/bin/env node
// Stands in for Claude Code: it answers each line through the Stop hook that it was launched with.
const { execSync } = require('node:child_process');
const { createInterface } = require('node:readline');

const { hooks } = JSON.parse(process.argv[process.argv.indexOf('--settings') + 1]);
createInterface({ input: process.stdin }).on('line', (line) => {
  const event = { hook_event_name: 'Stop', prompt_id: line, last_assistant_message: `re: ${line}` };
  execSync(hooks.Stop[0].hooks[0].command, { input: JSON.stringify(event) });
  console.log(`answered ${line}`);
});
