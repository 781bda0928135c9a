import { readFileSync, statSync } from 'node:fs'
import path from 'node:path'

const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*(["'])(\.\.?(?:\/[^"'\n]*)?)\1/g
const MODULE_SUFFIXES = ['', '.ts', '.js', '.mts', '.mjs', '.tsx', '.jsx', '/index.ts', '/index.js']
const MAX_MODULE_COUNT = 200
const MAX_MODULE_BYTES = 2 ** 20

/**
 * The source of `spec`, followed by that of the modules that it imports by relative path, transitively.
 * The statements that start at `excludedLines` (1-based) of `spec` are omitted.
 */
export function readReachableSource(spec: string, excludedLines: number[] = []): string {
  if (!statSync(spec, { throwIfNoEntry: false })?.isFile()) return ''
  const sources = new Map([[spec, removeStatements(readFileSync(spec, 'utf8'), excludedLines)]])
  // A Map iterator also visits the entries that are added during iteration.
  for (const [importer, source] of sources) {
    for (const [, , specifier = ''] of source.matchAll(RELATIVE_IMPORT)) {
      const file = resolveModule(path.resolve(path.dirname(importer), specifier))
      if (file && !sources.has(file) && sources.size < MAX_MODULE_COUNT)
        sources.set(file, readFileSync(file, 'utf8'))
    }
  }
  return [...sources.values()].join('\n')
}

function resolveModule(base: string): string | undefined {
  return [...MODULE_SUFFIXES.map((suffix) => base + suffix), base.replace(/js(x?)$/, 'ts$1')].find((file) => {
    const stats = statSync(file, { throwIfNoEntry: false })
    return stats?.isFile() && stats.size <= MAX_MODULE_BYTES
  })
}

/** A statement extends over the following lines that are indented deeper than its first line. */
function removeStatements(source: string, startLines: number[]): string {
  const starts = new Set(startLines)
  let removedIndent = Infinity
  const keptLines = source.split('\n').filter((line, index) => {
    const indent = line.search(/\S/)
    if (indent < 0 || indent > removedIndent) return false
    removedIndent = starts.has(index + 1) ? indent : Infinity
    return removedIndent === Infinity
  })
  return keptLines.join('\n')
}
