// Characters that would drive the terminal, reorder the line or hide in it.
const HIDDEN = /[^\P{Cc}\n\t]|[\u200B\u200E\u200F\u2028-\u202E\u2066-\u2069\uFEFF]/gu;
const WIDE =
  /^[\u1100-\u115F\u2E80-\u303E\u3041-\uA4CF\uAC00-\uD7A3\uF900-\uFAFF\uFE30-\uFE4F\uFF00-\uFF60\uFFE0-\uFFE6\u{20000}-\u{3FFFD}\p{Emoji_Presentation}]|\uFE0F/u;

/** The text with its control characters spelled out. Line feeds and tabs stay. */
export function printable(text: string): string {
  return text.replace(HIDDEN, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);
}

let segmenter: Intl.Segmenter | undefined;

/** The number of terminal cells that a printable text takes. */
export function displayWidth(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  segmenter ??= new Intl.Segmenter('en');
  let width = 0;
  for (const { segment } of segmenter.segment(text)) width += WIDE.test(segment) ? 2 : 1;
  return width;
}
