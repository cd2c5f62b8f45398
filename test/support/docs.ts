import { readFileSync } from 'node:fs';

/** The fenced code blocks of a page, given from the project's root. `title` comes from an info string's `title="…"`. */
export function codeBlocks(page: string) {
  const text = readFileSync(new URL(`../../${page}`, import.meta.url), 'utf8');
  return [...text.matchAll(/^(`{3,})(\w*)(.*)\n([\s\S]*?)^\1$/gm)].map(([, , lang, info, code]) => ({
    lang,
    title: /title="([^"]*)"/.exec(info)?.[1],
    code,
  }));
}
