import { createCipheriv, createDecipheriv, createHmac, hash, timingSafeEqual } from 'node:crypto';
import { asUuid } from './ids.js';

const TAG_BYTES = 16;

/** What is done with the database's own secret, which all its processes share and no caller knows. */
export class DatabaseSecret {
  private readonly signing: Buffer;
  private readonly hiding: Buffer;

  constructor(private readonly secret: string) {
    const keys = hash('sha512', secret, 'buffer');
    [this.signing, this.hiding] = [keys.subarray(0, 32), keys.subarray(32)];
  }

  /** A secret that can be had only with this one and `text` together. */
  with(text: string): DatabaseSecret {
    return new DatabaseSecret(`${this.secret}\0${text}`);
  }

  /** The same UUID for the same parts, which nobody can work out from them. */
  id(...parts: readonly (string | number)[]): string {
    return asUuid(this.tag('id', Buffer.from(JSON.stringify(parts))).toString('hex'));
  }

  /** Encrypts and signs. The signature doubles as the IV, so one text always gives one result. `open` needs the same `purpose`. */
  seal(purpose: string, text: string): string {
    const plain = Buffer.from(text);
    const tag = this.tag(purpose, plain);
    return Buffer.concat([tag, createCipheriv('aes-256-ctr', this.hiding, tag).update(plain)]).toString('base64url');
  }

  open(purpose: string, sealed: string): string | undefined {
    const bytes = Buffer.from(sealed, 'base64url');
    if (bytes.length <= TAG_BYTES || bytes.toString('base64url') !== sealed) return undefined;
    const tag = bytes.subarray(0, TAG_BYTES);
    const plain = createDecipheriv('aes-256-ctr', this.hiding, tag).update(bytes.subarray(TAG_BYTES));
    return timingSafeEqual(tag, this.tag(purpose, plain)) ? plain.toString() : undefined;
  }

  private tag(purpose: string, plain: Buffer): Buffer {
    return createHmac('sha256', this.signing).update(`${purpose}\0`).update(plain).digest().subarray(0, TAG_BYTES);
  }
}
