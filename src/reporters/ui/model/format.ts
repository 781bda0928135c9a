import type { Rect } from '../../../core/geometry.ts'
import { escapeControls, formatSeconds } from '../../../core/text.ts'

export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`
  const total = Math.round(ms / 1000)
  return total < 60 ? formatSeconds(ms) : `${Math.floor(total / 60)} min ${total % 60} s`
}

const compactNumberFormat = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 })

export function formatCompactNumber(amount: number): string {
  return compactNumberFormat.format(amount)
}

export function formatPercent(part: number, total: number): string {
  // Rounded down, so that one miss in a thousand never reads as 100%.
  return `${Math.floor((100 * part) / total)}%`
}

export function formatRect({ x, y, width, height }: Rect): string {
  return `${width}×${height} at (${x}, ${y})`
}

/** Removes ANSI colour codes from `text` and escapes other control characters. */
export function toPlainText(text: string): string {
  // oxlint-disable-next-line no-control-regex -- colour codes begin with ESC
  return escapeControls(text.replaceAll(/\u001b\[[\d;]*m/g, '').replaceAll('\r\n', '\n'))
}

export function getFirstLine(text: string): string {
  return toPlainText(text).trim().split('\n', 1)[0] ?? ''
}

/** The first line of `error`, without the class name if it is one of this package's errors. */
export function getErrorHeadline(error: string): string {
  const line = getFirstLine(error)
  const match = /^(?:ReplayDivergence|Cua)Error: (.)(.*)/.exec(line)
  return match ? `${match[1]!.toUpperCase()}${match[2]}` : line
}
