import { formatMaskListing, hasBoundingBoxMask, listAutomaticMasks } from '../core/mask-list.ts'
import { formatCount, escapeControls } from '../core/text.ts'
import type { Trace } from '../core/trace.ts'

/** The terminal's lines for the masks that the user did not write, and for the cassettes with format 1 masks. */
export function summarizeMasks(traces: readonly Pick<Trace, 'cassette' | 'recording'>[]): string[] {
  const cassettes = traces.map(({ cassette, recording }) => ({ cassette, frames: recording?.frames ?? [] }))
  const maskLines = cassettes.flatMap(({ cassette, frames }) => {
    const listings = listAutomaticMasks(frames)
    return listings.length > 0
      ? [`  ${cassette}`, ...listings.map((mask) => `    ${formatMaskListing(mask)}`)]
      : []
  })
  const outdated = cassettes.filter(({ frames }) => frames.some(hasBoundingBoxMask))
  const lines =
    maskLines.length > 0 ? ['vitest-cua: these automatic masks are not compared:', ...maskLines] : []
  if (outdated.length > 0) {
    lines.push(
      `Warning: format 1 bounding boxes hide still content in ${formatCount(outdated.length, 'cassette')}. Narrow them to the moving pixels with: npx vitest-cua run --accept`,
      ...outdated.map(({ cassette }) => `  ${cassette}`),
    )
  }
  return lines.map((line) => escapeControls(line).replaceAll('\n', ' '))
}
