// What core.ts is to the other verbs, for those that open the TUI. It would be fifty files otherwise.
import './core';
import '../tui/run';
import './verbs/attach';
import './verbs/tui';
