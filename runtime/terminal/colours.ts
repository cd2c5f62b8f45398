const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34, magenta: 35, cyan: 36 } as const;

export type Colours = Readonly<Record<keyof typeof CODES, (text: string) => string>>;

export function palette(enabled: boolean): Colours {
  const painters = Object.entries(CODES).map(([name, code]) => {
    const reset = code < 30 ? 22 : 39;
    return [name, (text: string) => (enabled ? `\u001b[${code}m${text}\u001b[${reset}m` : text)];
  });
  return Object.fromEntries(painters) as Colours;
}
