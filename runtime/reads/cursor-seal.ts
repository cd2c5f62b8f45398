import { createCipheriv, createDecipheriv, createHmac, hash, timingSafeEqual } from 'node:crypto';

const TAG_BYTES = 16;

/**
 * A page's `next` holds the last row's key and sort fields. They may be sensitive or outside the contract, and `next`
 * goes to callers and into messages, so it is encrypted. The tag doubles as the IV: one position gives one text.
 */
export class CursorSeal {
  private readonly signing: Buffer;
  private readonly hiding: Buffer;

  /** `secret` is the database's own, so that every process reads every other's cursors. */
  constructor(secret: string) {
    const keys = hash('sha512', secret, 'buffer');
    [this.signing, this.hiding] = [keys.subarray(0, 32), keys.subarray(32)];
  }

  /** `purpose` is not stored, and must be the same to open it. */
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
