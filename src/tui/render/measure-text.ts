import stringWidth from './string-width';

/** The build puts this in place of Ink's own, which keeps every text that it has ever measured. */
export default function measureText(text: string): { width: number; height: number } {
  const lines = text ? text.split('\n') : [];
  return { width: Math.max(0, ...lines.map(stringWidth)), height: lines.length };
}
