import { createHash } from 'node:crypto'

/** 64 bits of SHA-256, in hex. Suitable for identifiers and corruption checks, but not for authentication. */
export function computeHash(...parts: (string | Uint8Array)[]): string {
  const sha = createHash('sha256')
  for (const part of parts) sha.update(part)
  return sha.digest('hex').slice(0, 16)
}
