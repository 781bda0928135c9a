import { ToolError } from '../../core/errors.ts'
import { formatCount } from '../../core/text.ts'

const BOM = '\uFEFF'

/** A file's lines, each with its line end. */
const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? []

/** Claude sees and writes plain newlines. What it adds takes the line ends that the file has. */
const matchLineEndings = (file: string, text: string): string =>
  splitLines(file)[0]?.endsWith('\r\n') ? text.replaceAll(/\r?\n/g, '\r\n') : text

/** Lines `first` to `last` with their numbers, counted from 1. A `last` of -1 is the end. */
export function numberLines(file: string, [first, last]: [number, number] = [1, -1]): string {
  const lines = splitLines(file)
  if (lines.length === 0) return '(The file is empty.)'
  if (first < 1 || first > lines.length || (last !== -1 && last < first))
    throw new ToolError(
      `Invalid "view_range" [${first}, ${last}]: the file has ${formatCount(lines.length, 'line')}.`,
    )
  return lines
    .slice(first - 1, last === -1 ? undefined : last)
    .map((line, index) => `${String(first + index).padStart(6)}\t${line.replace(/\r?\n$/, '')}`)
    .join('\n')
}

/** Replaces the single occurrence of `oldText`, treating CRLF and LF as equal. */
export function replaceText(file: string, oldText: string, newText: string): string {
  const normalized = file.replaceAll('\r\n', '\n')
  const searchText = oldText.replaceAll('\r\n', '\n')
  const index = normalized.indexOf(searchText)
  if (index === -1)
    throw new ToolError(
      '"old_str" is not in the file, so nothing was changed. It must match exactly, spaces too.',
    )
  if (normalized.includes(searchText, index + 1))
    throw new ToolError(
      '"old_str" is in the file more than once, so nothing was changed. Add text around it to make it unique.',
    )
  const start = advanceIndex(file, 0, index)
  return (
    file.slice(0, start) +
    matchLineEndings(file, newText) +
    file.slice(advanceIndex(file, start, searchText.length))
  )
}

/** The index that lies `length` characters after `from`, where CRLF counts as one. */
function advanceIndex(file: string, from: number, length: number): number {
  let index = from
  for (let remaining = length; remaining > 0; remaining--) index += file.startsWith('\r\n', index) ? 2 : 1
  return index
}

/** Adds whole lines after line `after`, where 0 is the start of the file. */
export function insertText(file: string, after: number, text: string): string {
  if (file.startsWith(BOM)) return BOM + insertText(file.slice(1), after, text)
  const lines = splitLines(file)
  if (after > lines.length)
    throw new ToolError(`Invalid "insert_line" ${after}: the file has ${formatCount(lines.length, 'line')}.`)
  const before = lines.slice(0, after).join('')
  const prefix = before === '' || before.endsWith('\n') ? '' : '\n'
  const suffix = text.endsWith('\n') || prefix ? '' : '\n'
  return before + matchLineEndings(file, prefix + text + suffix) + lines.slice(after).join('')
}
