import { cropFrame, applyPatch, type Frame } from '../../src/core/frame.ts'
import { growRect } from '../../src/core/geometry.ts'
import { findText, readText, type ScreenText } from '../../src/vision/ocr/index.ts'
import { computeMedian, type Bench, type Row } from '../harness/bench.ts'
import { loadScreen } from '../text/capture.ts'
import { SCREENS, type ScreenSpec } from '../text/screens.ts'

interface ScreenResult {
  spec: ScreenSpec
  exactCount: number
  confirmedCount: number
  /** Confirmed lines that differ from a label by one character, and so could pass a test that expects them. */
  misreadCount: number
  newScreenMs: number
  seenScreenMs: number
  changedLineMs: number
}

/** Measures the text reader's accuracy and CPU time on screens whose strings are known. */
export async function measureTextReader({ select }: Bench): Promise<Row[]> {
  const results: ScreenResult[] = []
  for (const spec of select(SCREENS, ({ name }) => name)) results.push(await measureScreen(spec))
  const groups = Map.groupBy(results, ({ spec }) => `${spec.isHeldOut ? 'held out' : 'tuning'}, ${spec.app}`)
  const heldOut = results.filter(({ spec }) => spec.isHeldOut)
  const misreadCount = sumField(results, 'misreadCount')
  return [
    ...[...groups].map(([name, group]) => describeAccuracy(name, group)),
    {
      ...describeAccuracy('all held out', heldOut),
      target: '99% exact',
      met: sumField(heldOut, 'exactCount') >= 0.99 * countLabels(heldOut),
    },
    {
      measure: 'Confirmed lines with one wrong character',
      target: '0',
      result: `${misreadCount}`,
      met: misreadCount === 0,
    },
    ...[...Map.groupBy(results, ({ spec }) => spec.scale)].flatMap(([scale, group]) => [
      describeTiming(
        `a changed line at ${scale}x`,
        group.map(({ changedLineMs }) => changedLineMs),
        50,
      ),
      describeTiming(
        `a new screen at ${scale}x`,
        group.map(({ newScreenMs }) => newScreenMs),
        1000,
      ),
      describeTiming(
        `a screen seen before at ${scale}x`,
        group.map(({ seenScreenMs }) => seenScreenMs),
        10,
      ),
    ]),
  ]
}

async function measureScreen(spec: ScreenSpec): Promise<ScreenResult> {
  const frame = await loadScreen(spec)
  const [text, newScreenMs] = await measureCpuTime(() => readText(frame))
  const copy = await loadScreen(spec)
  const [, seenScreenMs] = await measureCpuTime(() => readText(copy))
  const { changed, rect } = changeLongestLine(frame, text)
  const [, changedLineMs] = await measureCpuTime(() => readText(changed, { overlapping: [rect] }))

  const matchesByLabel = spec.labels.map((label) => {
    const matches = findText(text.lines, new RegExp(`(?<!\\S)${RegExp.escape(label)}(?!\\S)`))
    if (matches.length === 0) console.error(`  ${spec.name}: did not read ${JSON.stringify(label)}`)
    return matches
  })
  const missedLabels = spec.labels.filter((_, index) => matchesByLabel[index]!.length === 0)
  const misreads = text.lines.filter(
    (line) =>
      line.isConfirmed &&
      !spec.labels.includes(line.text) &&
      missedLabels.some((label) => differsByOneCharacter(label, line.text)),
  )
  for (const line of misreads) console.error(`  ${spec.name}: confirmed ${JSON.stringify(line.text)}`)
  return {
    spec,
    exactCount: spec.labels.length - missedLabels.length,
    confirmedCount: matchesByLabel.filter((matches) => matches.some(({ isConfirmed }) => isConfirmed)).length,
    misreadCount: misreads.length,
    newScreenMs,
    seenScreenMs,
    changedLineMs,
  }
}

/** Overwrites the first word of the longest line with the background above it, so that the line is not cached. */
function changeLongestLine(frame: Frame, { lines }: ScreenText) {
  const line = lines
    .filter(({ words: args }) => args.length > 1)
    .toSorted((a, b) => b.text.length - a.text.length)[0]
  const rect = line ? growRect(line.words[0]!.rect, 1) : { x: 0, y: 0, width: 1, height: 1 }
  const background = cropFrame(frame, { ...rect, width: 1, height: 1 })
  const changed = applyPatch(
    frame,
    rect,
    Buffer.alloc(rect.width * rect.height * background.length, background),
  )
  return { changed, rect: line?.rect ?? rect }
}

/** Returns the result of `action`, and the CPU time of all threads in milliseconds. */
async function measureCpuTime<Result>(action: () => Promise<Result>): Promise<[Result, number]> {
  const start = process.cpuUsage()
  const result = await action()
  const { user, system } = process.cpuUsage(start)
  return [result, (user + system) / 1000]
}

function differsByOneCharacter(a: string, b: string): boolean {
  let index = 0
  while (index < a.length && a[index] === b[index]) index++
  const suffixLength = Math.max(a.length, b.length) - index - 1
  return (
    Math.abs(a.length - b.length) <= 1 &&
    a.slice(a.length - suffixLength) === b.slice(b.length - suffixLength)
  )
}

const countLabels = (results: ScreenResult[]) =>
  results.reduce((sum, { spec }) => sum + spec.labels.length, 0)
const sumField = (results: ScreenResult[], field: Exclude<keyof ScreenResult, 'spec'>) =>
  results.reduce((sum, result) => sum + result[field], 0)

function describeAccuracy(name: string, results: ScreenResult[]): Row {
  return {
    measure: `Labels read, ${name}`,
    result: `${sumField(results, 'exactCount')} of ${countLabels(results)} exact, ${sumField(results, 'confirmedCount')} confirmed`,
  }
}

function describeTiming(name: string, timesMs: number[], targetMs: number): Row {
  return {
    measure: `CPU time to read ${name}`,
    target: `${targetMs} ms`,
    result: `median ${computeMedian(timesMs).toFixed(0)} ms, maximum ${Math.max(...timesMs).toFixed(0)} ms`,
    met: computeMedian(timesMs) <= targetMs,
  }
}
