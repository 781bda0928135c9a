import path from 'node:path'
import { pathToFileURL } from 'node:url'
import type { RunnerTestCase } from 'vitest'

/**
 * Returns the location in `spec` of the current call. Vitest's `includeTaskLocation` would capture a stack trace
 * for every test of the project, and it reads too few frames for `cuaTest.skip.for`.
 */
export function findCallSite(spec: string): RunnerTestCase['location'] {
  const pathPattern = [spec, path.normalize(spec), pathToFileURL(spec).href]
    .map((specPath) => RegExp.escape(specPath))
    .join('|')
  // Without Vite's module runner, a frame is a URL with a query.
  const frame = new RegExp(`[ (](?:${pathPattern})(?:\\?[^:]*)?:(\\d+):(\\d+)`)
  const [, line, column] = frame.exec(new Error().stack ?? '') ?? []
  return line ? { line: Number(line), column: Number(column) } : undefined
}
