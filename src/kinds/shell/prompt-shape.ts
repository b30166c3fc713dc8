/** What prompts end in: `$`, `>`, `%`, `#`, an arrow or any other symbol. To Unicode, `❯` is a bracket. */
const GLYPH = String.raw`[\p{S}\p{Co}#%»›λ§❨-❵⟦-⟯]`;
const ENDING = new RegExp(`(${GLYPH})\\1*\\ufe0f?\\s*$`, 'u');
const FIRST_ENDING = /[$#%>❯] /;
/** The openers that zsh names in its default continuation prompt, such as `for dquote> `. */
const ZSH_OPENER =
  '(?:[bd]?quote|for|foreach|while|until|repeat|select|if|then|else|elif|elif-then|case|function|' +
  'cursh|subsh|cmdsubst|mathsubst|math|cond|array|braceparam|heredoc|heredocd|pipe|errpipe|cmdand|cmdor|always)';
const CONTINUATION = new RegExp(
  `^((${ZSH_OPENER} ?)*> |\\s*\\.{3,}[>:]? |[|∙…] |\\w+[-'"(][#>] |irb\\S+[*"'] )`,
);
const QUESTION = /\?\s*$|[[(]y(es)?\/no?\b|\b(password|passphrase|passcode)\b[^:]*:\s*$/i;

/** The glyph at the end of a prompt, with the space after them. */
export function endingOf(prompt: string): string | undefined {
  return ENDING.exec(prompt.slice(-8))?.[0];
}

export function continuationIn(text: string): string | undefined {
  return CONTINUATION.exec(text)?.[0];
}

/** `Name: ` asks too, but a prompt can be made to end like that. */
export function isQuestion(text: string, orLabel: boolean): boolean {
  return QUESTION.test(text) || (orLabel && /\S ?: $/.test(text));
}

/** A theme may end its prompt in a folder's name, and start it with a symbol or a host. */
export function couldBePrompt(text: string): boolean {
  return endingOf(text) !== undefined || /[\]):] ?$|(^[~/]|@|[^\p{ASCII}\p{L}]).* $/u.test(text);
}

/** Whether two prompts can come from one template, in another folder or after another exit status. */
export function resemble(known: string, text: string): boolean {
  const ending = endingOf(known);
  if (ending !== undefined && ending === endingOf(text)) return true;
  if (!text.endsWith(' ')) return false;
  const stem = /^([^\w\s]|.{3})/.exec(known)?.[0];
  return stem !== undefined && text.startsWith(stem);
}

/** The start of the text, if it is the known prompt but for its numbers. */
export function startLike(known: string, text: string): string | undefined {
  if (text.startsWith(known)) return known;
  let end = 0;
  for (const [index, part] of known.split(/\d+/).entries()) {
    const digits = index === 0 ? '' : /^\d+/.exec(text.slice(end))?.[0];
    if (digits === undefined || !text.startsWith(part, end + digits.length)) return undefined;
    end += digits.length + part.length;
  }
  return text.slice(0, end);
}

/** As much of the text as has the ending of a known prompt, as often as that prompt has it. */
export function cutLike(known: string, text: string): string | undefined {
  const ending = endingOf(known);
  if (ending === undefined || !text.includes(ending)) return undefined;
  const parts = text.split(ending).slice(0, -1);
  return parts.slice(0, known.split(ending).length - 1).join(ending) + ending;
}

/** With nothing to compare to: keys typed ahead are whatever follows the first usual ending. */
export function cutUnseen(text: string): string {
  const ending = endingOf(text) === undefined ? FIRST_ENDING.exec(text) : null;
  return ending ? text.slice(0, ending.index + 2) : text;
}

/** Whether a shell would ask for more after this command. */
export function isUnfinished(command: string): boolean {
  const bare = command.replace(/\\.|'[^']*'|"(\\[^]|[^"\\])*"|(^|\s)#.*/g, '_').trimEnd();
  const count = (pattern: RegExp) => bare.match(pattern)?.length ?? 0;
  const opened = count(/[({]|(^|[;\n])\s*(if|for|while|until|case)\b/g);
  const heredoc = /<<-?\s*(\w+)/.exec(command.replace(/['"]|<<</g, ''))?.[1];
  return (
    /['"]|(\\|\||&&)$/.test(bare) ||
    opened > count(/[)}]|\b(fi|done|esac)\b/g) ||
    (heredoc !== undefined && !command.split('\n').includes(heredoc))
  );
}
