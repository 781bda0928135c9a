import { existsSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { replaceFile } from '../cassette/store.ts'
import { isObject } from '../core/json.ts'
import { getOutputPaths } from './output.ts'

/**
 * Removes from the action log the lines that earlier runs wrote for `testKeys`, and those of deleted specs.
 * `previousSize` is the log's size in bytes when this run started.
 */
export function removeSupersededActions(root: string, previousSize: number, testKeys: Set<string>): void {
  const { log } = getOutputPaths(root)
  const specExists = new Map<string, boolean>()
  const isCurrent = (line: string): boolean => {
    const { testKey, file } = parseLine(line)
    if (typeof testKey !== 'string' || typeof file !== 'string' || testKeys.has(testKey)) return false
    return specExists.getOrInsertComputed(file, () => existsSync(path.resolve(root, file)))
  }
  try {
    const content = readFileSync(log)
    // The cut is at a line boundary even if another run has rewritten the log in the meantime.
    const boundary = content.subarray(0, previousSize).lastIndexOf('\n') + 1
    const previousLines = content.toString('utf8', 0, boundary).split(/(?<=\n)/)
    const currentLines = previousLines.filter(isCurrent)
    if (currentLines.length < previousLines.length)
      replaceFile(log, currentLines.join('') + content.toString('utf8', boundary))
  } catch {
    // The workers have already warned that the log can't be written.
  }
}

function parseLine(line: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(line)
    return isObject(value) ? value : {}
  } catch {
    return {}
  }
}
