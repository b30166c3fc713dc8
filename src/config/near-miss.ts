import leven from 'leven';

/** Case and separators are the commonest slips, so they cost nothing. */
const fold = (word: string) => word.toLowerCase().replace(/[-_\s]/g, '');

/** The choice that was most likely meant, if any is close. */
export function nearMiss(typed: string, choices: readonly string[]): string | undefined {
  const word = fold(typed);
  const allowed = Math.min(word.length - 1, Math.max(2, word.length / 3));
  const ranked = choices
    .map((choice) => ({ choice, distance: leven(word, fold(choice), { maxDistance: 20 }) }))
    .sort((a, b) => a.distance - b.distance);
  const close = ranked.find(({ distance }) => distance <= allowed);
  return (close ?? ranked.find(({ choice }) => word.length > 2 && fold(choice).includes(word)))
    ?.choice;
}

/** The end of a complaint about `typed`: the near miss, or else all the choices. */
export function suggest(typed: string, choices: readonly string[]): string {
  const meant = nearMiss(typed, choices);
  return meant ? `did you mean "${meant}"?` : `use one of ${choices.join(', ')}`;
}
