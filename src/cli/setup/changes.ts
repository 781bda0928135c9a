import { existsSync, readFileSync } from 'node:fs'
import { readText } from '../files.ts'

/** A file to write, or an instruction for a manual step. */
export type Change = { file: string; text: string; description: string } | { todo: string }

export function createFile(file: string, text: string, description: string): Change[] {
  return existsSync(file) ? [] : [{ file, text, description }]
}

/** Appends the missing lines, using the file's line ending. */
export function addLines(file: string, lines: string[], description: string): Change[] {
  const normalizeLine = (line: string) => line.trim().replaceAll(/^\/|\/$/g, '')
  const existingLines = new Set(readText(file).split('\n').map(normalizeLine))
  const missing = lines.filter((line) => !existingLines.has(normalizeLine(line)))
  if (missing.length === 0) return []
  const originalText = existsSync(file) ? readFileSync(file, 'utf8') : ''
  const lineEnding = originalText.includes('\r\n') ? '\r\n' : '\n'
  const separator = originalText === '' || originalText.endsWith('\n') ? '' : lineEnding
  return [
    { file, text: originalText + separator + missing.map((line) => line + lineEnding).join(''), description },
  ]
}
