import { escapeControls } from '../core/text.ts'

/** A number or `{ right }` is right-aligned. */
export type Cell = string | number | { right: string } | undefined

/** Aligns cells in columns. Line breaks become spaces, and control characters are escaped. */
export function formatTable(headings: string[], rows: Cell[][]): string {
  const texts = [headings, ...rows].map((row) => row.map(formatCell))
  const columns = headings.map((_, index) => ({
    width: texts.reduce((maxWidth, row) => Math.max(maxWidth, row[index]?.length ?? 0), 0),
    right: rows.some((row) => ['number', 'object'].includes(typeof row[index])),
  }))
  const padCells = (row: string[]) =>
    columns.map(({ width, right }, index) => (row[index] ?? '')[right ? 'padStart' : 'padEnd'](width))
  return texts.map((row) => padCells(row).join('  ').trimEnd()).join('\n')
}

function formatCell(cell: Cell = ''): string {
  if (typeof cell === 'number') return Math.round(cell).toLocaleString('en-US')
  return escapeControls(typeof cell === 'object' ? cell.right : cell).replaceAll(/[\n\t]+/g, ' ')
}

export function printJson(value: unknown): void {
  // JSON leaves some control characters raw, and their escapes are JSON too.
  console.log(escapeControls(JSON.stringify(value, undefined, 2)))
}
