// The question that a blocked agent asks. Its id changes whenever it may have become another one.
import type { Report } from '../kinds/hooks';
import type { Question } from '../protocol/agent';
import { printable } from '../protocol/text';
import { announce, type Step } from './events';
import { maySubmit } from './input';
import type { AgentState, Stroke } from './state';
import { statusOf } from './status';

/** An agent asks about several tools at once, and shows their dialogs one by one. */
const MAX_REPORTED = 8;
const MAX_QUESTION_CHARACTERS = 64_000;

const bare = (text: string) => text.replace(/[\s│┃]+/g, '');

export function questionOf({ questions: { open } }: AgentState): Question | null {
  return open && !open.closingUntil
    ? { id: open.id, text: open.text, choices: open.choices }
    : null;
}

export function followReport({ state }: Step, { event, question }: Report): void {
  const { questions } = state;
  if (question) {
    const text = printable(question.slice(0, MAX_QUESTION_CHARACTERS));
    questions.reported = [...new Set([...questions.reported, text])].slice(-MAX_REPORTED);
  } else if (event === 'tool' ? !questions.open : event !== 'session' && event !== 'blocked') {
    questions.reported = [];
  }
}

/** After a key that could answer it, a question is not offered until its dialog has had time to go. */
export function followStroke({ state: { questions, turns } }: Step, stroke: Stroke): void {
  const answers =
    stroke.type !== 'key' || maySubmit(stroke) || /^(Escape|C-c|Click)$/.test(stroke.name);
  if (answers) questions.open &&= { ...questions.open, closingUntil: turns.answeredUntil };
}

/** Of the questions that hooks have reported, the one that the screen shows, if that can be told. */
function reportedAs(shown: string, reported: string[]): string | undefined {
  const likeness = (text: string) => {
    const words = text.split(/\s+/);
    return words.filter((word) => shown.includes(word)).length / words.length;
  };
  const [best, second] = reported.toSorted((a, b) => likeness(b) - likeness(a));
  return best && second && likeness(best) === likeness(second) ? undefined : best;
}

export function advanceQuestion(step: Step): void {
  const { state, now } = step;
  const { questions, look } = state;
  const { open } = questions;
  const { dialog } = look.reading;
  const isBlocked = statusOf(state, now) === 'blocked';
  if (!open && !isBlocked) return;
  const choices = dialog?.choices.map(({ label }) => label) ?? [];
  // Without choices nothing can be answered, so a spinner among the rows makes no new question.
  const shown = dialog ? bare([dialog.text, ...choices].join('')) : '';
  const isSame = isBlocked && open?.shown === shown;
  if (isSame && now < open.closingUntil) return;
  const isOver = !!open && (!isBlocked || open.closingUntil > 0);
  if (isOver && !isSame) questions.reported = questions.reported.filter((it) => it !== open.text);
  if (!isBlocked) return void (questions.open = undefined);

  const drawn = dialog?.text ?? look.shown ?? '';
  const text = reportedAs(bare(drawn), questions.reported) ?? drawn;
  const id = isSame && !isOver ? open.id : `${questions.prefix}-${++questions.count}`;
  questions.open = { id, text, choices, shown, closingUntil: 0 };
  // A resize can change what is shown of a question, which is no reason to tell the person again.
  const isNews = !open || (!isSame && (isOver || bare(text) !== bare(open.text)));
  if (isNews) announce(step, { type: 'blocked', question: { id, text, choices } });
}
