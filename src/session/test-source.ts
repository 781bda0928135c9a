import path from 'node:path'
import { readReachableSource } from '../cassette/spec-source/read-source.ts'
import type { Identity } from './host.ts'

/** The source of the spec of `test` and of its relative imports, without the bodies of the other `specTests`. */
export function readTestSource(root: string, test: Identity, specTests: Identity[]): string {
  const otherLines = specTests.flatMap(({ line }) => (line === undefined || line === test.line ? [] : line))
  return readReachableSource(path.resolve(root, test.file), test.line === undefined ? [] : otherLines)
}
