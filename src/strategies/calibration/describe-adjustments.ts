import type { Cassette } from '../../cassette/cassette.ts'
import { isRow } from '../../cassette/timeline.ts'
import { formatCount } from '../../core/text.ts'
import type { Adjustments } from './calibrated-cassette.ts'

const VALUE_NAMES = { date: 'a date', time: 'a time of day', duration: 'a duration', id: 'a generated id' }

/** Returns one clause for each thing that calibration adds to `cassette`. */
export function describeAdjustments(
  cassette: Cassette,
  { clock, delays, alternatives, values }: Adjustments,
): string[] {
  const timeline = cassette.timeline()
  const describeRow = (index: number) => {
    const { step, title } = timeline[cassette.data.entries.slice(0, index).filter(isRow).length]!
    return step ? `before step ${step} (${title})` : `at ${title}`
  }
  const valuesByKind = Map.groupBy(values, ({ kind }) => kind)
  return [
    ...(clock ? [`the screens depend on the date, so the clock starts at ${clock.now}`] : []),
    ...[...delays]
      .sort(([a], [b]) => a - b)
      .map(([index, ms]) => `a delay of ${ms} ms ${describeRow(index)}`),
    ...[...valuesByKind].map(([kind, group]) => {
      const indexes = new Set(group.map(({ index }) => index))
      return `${VALUE_NAMES[kind]} varies in ${formatCount(indexes.size, 'frame')}, first ${describeRow(Math.min(...indexes))}`
    }),
    ...alternatives.map(
      ({ index, patch: { x, y, width, height } }) =>
        `a second exact appearance of the ${width}x${height} area at (${x}, ${y}) ${describeRow(index)}`,
    ),
  ]
}
