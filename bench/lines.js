const WORDS =
  'build test parse render module request cache worker index passed running src/app/main.ts'.split(
    ' ',
  );

/** Line `n` of a build log, 40 to 60 columns wide. Neighbouring lines differ in most of their cells. */
export function logLine(n, coloured = false) {
  let text = '';
  for (let seed = n + 1; text.length < 34;) {
    seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
    text += ` ${WORDS[(seed >>> 16) % WORDS.length]}`;
  }
  const number = String(n % 1e6).padStart(6, '0');
  return coloured ? `\x1b[3${1 + (n % 6)}m${number}\x1b[0m${text}` : number + text;
}
