// Most terminals send only the letter that was typed, so the key's place has to be looked up.
import { CTRL, type Key, SHIFT } from './events';

const US = "`qwertyuiop[]asdfghjkl;'zxcvbnm,./\\";
const US_SHIFTED = '~QWERTYUIOP{}ASDFGHJKL:"ZXCVBNM<>?|';

/** The usual layout of each script, key for key with `US`. A space is a key that adds nothing new. */
const LAYOUTS = {
  russian: 'ёйцукенгшщзхъфывапролджэячсмитьбю',
  ukrainian: '            ї і        є          ґ',
  belarusian: '         ў',
  greek: '  ςερτυθιοπ  ασδφγηξκλ  ζχψωβνμ',
  hebrew: '   קראטוןםפ  שדגכעיחלךף זסבהנמצתץ',
  arabic: 'ذضصثقفغعهخحجدشسيبلاتنمكطئءؤر ىةوزظ',
  persian: '            چ  ی      کگ',
  thai: ' ๆไำพะัีรนยบลฟหกดเ้่าสวงผปแอิืทมใฝฃ',
  korean: ' ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔ  ㅁㄴㅇㄹㅎㅗㅓㅏㅣ  ㅋㅌㅊㅍㅠㅜㅡ',
};

const PLACES = new Map(
  Object.values(LAYOUTS).flatMap((keys) =>
    [...keys].map((letter, at) => [letter, US[at]] as const),
  ),
);

/** The key in the same place on a US keyboard, for a letter of another script. Any other stays. */
export function latinKey(pressed: Key): Key {
  const { name, mods, action } = pressed;
  if (name <= '\x7f') return pressed;
  const letter = name.toLowerCase();
  const base = pressed.base ?? PLACES.get(letter);
  if (!base) return pressed;
  const shifted = US_SHIFTED[US.indexOf(base)];
  const capital = letter !== name && !(mods & CTRL);
  return {
    type: 'key',
    name: capital ? (shifted ?? base) : base,
    mods,
    action,
    shifted: mods & SHIFT ? shifted : undefined,
  };
}
