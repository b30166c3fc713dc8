// From SIGUSR2 to SIGINT, writes coloured multibyte text in pieces that end anywhere.
let state = Number(process.argv[2]);
const random = (below) => (state = (state * 48271) % 0x7fffffff) % below;
const pick = (choices) => choices[random(choices.length)];

function stroke() {
  const colour = pick([`3${random(8)}`, `38;5;${random(256)}`, `1;48;2;${random(256)};9;99`, '0']);
  const place = random(12) ? `\x1b[${2 + random(23)};${1 + 2 * random(34)}H` : '\r\n';
  return `${place}\x1b[${colour}m${pick(['日本語', 'żółw', 'мира', '한글', '🚀🌍', 'word'])}`;
}

let unwritten = Buffer.alloc(0);
let timer;
let round = 0;

function writePiece() {
  const length = 1 + random(40);
  while (unwritten.length < length) unwritten = Buffer.concat([unwritten, Buffer.from(stroke())]);
  process.stdout.write(unwritten.subarray(0, length));
  unwritten = unwritten.subarray(length);
}

process.on('SIGUSR2', () => {
  process.stdout.write('\x1b[H\x1b[2K');
  timer = setInterval(writePiece, 10);
});
process.on('SIGINT', () => {
  clearInterval(timer);
  process.stdout.write(unwritten);
  process.stdout.write(`\x1b[Hend ${++round}.`);
  unwritten = Buffer.alloc(0);
});
process.stdin.resume();
process.stdout.write('ready');
