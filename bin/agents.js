#!/usr/bin/env node
// The verbs that open the TUI have a bundle of their own, compiled ahead, so that it starts sooner.
const opensTui = ['tui', 'attach', 'demo'].includes(process.argv[2] ?? 'tui');
await import(opensTui ? '../dist/session.js' : '../dist/cli.js');
