import { getBottom, getRight, getUnion, getBounds, type Rect } from '../../core/geometry.ts'
import { findBaselines, findClusters, type LineBitmap } from './line-bitmap.ts'

/**
 * Erases a text caret in place: a bar of one solid colour that is higher than the text and extends below its
 * baseline. Glyph pixels under it are interpolated from the adjacent columns.
 */
export function eraseCaret(bitmap: LineBitmap): void {
  const { width, height, values } = bitmap
  const start = values.findIndex((value) => value > 0)
  if (height < 12 || start < 0 || start >= width) return
  let end = start + 1
  while (end < width && values[end]! > 0) end++
  if (end - start > Math.ceil(height / 14) || values.subarray(end, width).some((value) => value > 0)) return
  const bottomRow = (height - 1) * width
  for (let y = 0; y < height; y++) if (Math.abs(values[y * width + start]! - values[start]!) > 24) return
  if (values[bottomRow + start] !== values[start]) return
  const erased = values.slice()
  for (let offset = 0; offset < values.length; offset += width) {
    const left = start > 0 ? values[offset + start - 1]! : 0
    const next = end < width ? values[offset + end]! : 0
    erased.fill(Math.min(left, next), offset + start, offset + end)
  }
  // Without other glyphs the bar can be "l" or "I", which are wider than a caret of the same height.
  const isCaret = erased.some((value) => value > 0)
    ? findBaselines({ width, height, values: erased }, getBounds(bitmap))[0]! <= height - 2
    : height >= 13 * (end - start)
  if (isCaret) values.set(erased)
}

/**
 * Returns a copy of `bitmap` without the underlines of links and mnemonics: solid bars just below `baseline` that
 * have glyphs above them, which underscores have not.
 */
export function removeUnderlines(bitmap: LineBitmap, baseline: number): LineBitmap {
  const { width, height } = bitmap
  const values = bitmap.values.slice()
  const hasGlyphAbove = (x: number) => {
    for (let y = 0; y < baseline; y++) if (values[y * width + x]! > 24) return true
    return false
  }
  const isEmpty = (y: number, start: number, end: number) =>
    y >= height || values.subarray(y * width + start, y * width + end).every((value) => value <= 60)
  const minLength = Math.max(3, Math.round(0.25 * baseline))
  for (let y = baseline; y < height; y++) {
    const row = values.subarray(y * width, (y + 1) * width)
    for (let start = 0, end = 1; start < width; start = end++) {
      while (end < width && Math.abs(row[end]! - row[start]!) <= 2) end++
      if (row[start]! <= 24 || end - start < minLength) continue
      const [outerStart, outerEnd] = [Math.max(start - 1, 0), Math.min(end + 1, width)]
      // The tail of "g" or "y" is a short bar too, but it is connected to its stem.
      const isDetached =
        y === baseline
          ? end - start >= 0.45 * baseline && isEmpty(y + Math.ceil(baseline / 12), outerStart, outerEnd)
          : isEmpty(y - 1, outerStart, outerEnd)
      if (!isDetached && end - start < baseline) continue
      let coveredCount = 0
      for (let x = start; x < end; x++) if (hasGlyphAbove(x)) coveredCount++
      if (coveredCount >= 0.4 * (end - start)) row.fill(0, outerStart, outerEnd)
    }
  }
  return { width, height, values }
}

/**
 * Returns the clusters that have the shape of an icon or a check box before a word: about square, and higher than the
 * letters after them. A capital letter can have that shape too.
 */
export function findIconCandidates(bitmap: LineBitmap): Rect[] {
  const clusters = findClusters(bitmap, 1)
  return clusters.filter((cluster, index) => {
    const { x, width, height } = cluster
    const previous = clusters[index - 1]
    const following = clusters.slice(index + 1, index + 5)
    if (height < 12 || width < 0.85 * height || width > 1.4 * height || following.length === 0) return false
    if (following[0]!.x - getRight(cluster) < height / 8 || (previous && x - getRight(previous) < height / 4))
      return false
    const letters = following.reduce(getUnion)
    const baseline = findBaselines(bitmap, letters)[0]!
    return (
      getBottom(cluster) >= baseline && cluster.y <= letters.y + 1 && height >= 1.15 * (baseline - letters.y)
    )
  })
}
