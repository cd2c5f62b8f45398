import { readFileSync } from 'node:fs';

export const isClosed = () => readFileSync('closed.txt', 'utf8').includes(new Date().toISOString());
