export type { Accepted } from '../outcome.js';
export type { Json } from '../shapes/shape.js';
export { httpClient } from './client.js';
export type * from './types.js';
