import { mkdirSync, writeFileSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import type { Cassette } from '../../cassette/cassette.ts'
import { readFrameAt } from '../../cassette/frame-reader.ts'
import { CuaError } from '../../core/errors.ts'
import { toPng } from '../../core/image.ts'
import { formatMaskListing, listAutomaticMasks } from '../../core/mask-list.ts'
import { formatCount, formatDollars, quoteText, truncateText } from '../../core/text.ts'
import type { TimelineStep } from '../../core/timeline.ts'
import { countTokens } from '../../core/usage.ts'
import { defineCommand } from '../command.ts'
import { UsageError } from '../exit.ts'
import { formatPath, createShowOutputPath } from '../files.ts'
import { locateCassette } from '../locate.ts'
import { printJson, formatTable, type Cell } from '../table.ts'
import { openInViewer } from '../viewer.ts'

export const command = defineCommand({
  name: 'show',
  help: `<cassette>[#<frame>] [flags]

Prints a cassette's timeline, and runs nothing. Name it by its directory, its spec, or part of its test's
name. With #<frame>, as the action log writes it, that frame is exported as a PNG.

  --open           Open it in the report's viewer
  --step <number>  Open it at this step
  --png <file>     Where to write the frame. With --step, writes the screen before that step
  --json           The timeline as a JSON array`,
  options: {
    open: { type: 'boolean' },
    step: { type: 'string' },
    png: { type: 'string' },
    json: { type: 'boolean' },
  },
  maxPositionals: 1,
  async run({ open, step, png, json }, [reference]) {
    if (!reference) throw new UsageError('Name a cassette. List them with: npx vitest-cua cassettes')
    const [target = '', frame] = reference.split(/(?<=\S)#(\d+)$/)
    const shouldExport = png !== undefined || (frame !== undefined && !open)
    const shouldOpen = open || (step !== undefined && !shouldExport)
    if ([shouldExport, shouldOpen, json].filter(Boolean).length > 1) {
      throw new UsageError(
        'Choose one output: the viewer (--open, --step), a PNG (--png, #<frame>) or --json.',
      )
    }
    const cassette = locateCassette(target)
    const timeline = cassette.timeline()
    const row = step === undefined ? undefined : findStep(timeline, step)
    const index = frame === undefined ? row?.before : Number(frame)

    if (shouldExport) await exportFrame(cassette, index, png)
    else if (shouldOpen)
      await openInViewer(cassette, (row ?? timeline.find(({ before }) => before === index))?.index ?? 0)
    else if (json) printJson(timeline)
    else printTimeline(cassette)
    return 0
  },
})

function findStep(timeline: TimelineStep[], stepNumber: string): TimelineStep {
  const calls = timeline.filter(({ kind }) => kind === 'call')
  const row = calls.find(({ step }) => String(step) === stepNumber)
  if (row) return row
  throw new CuaError(
    `There is no step ${quoteText(stepNumber)}. This cassette has ${formatCount(calls.length, 'step')}.`,
  )
}

async function exportFrame(
  cassette: Cassette,
  index: number | undefined,
  outputFile: string | undefined,
): Promise<void> {
  if (index === undefined)
    throw new UsageError('--png needs a frame. Write <cassette>#<frame>, or give a --step that has one.')
  const image = await toPng(await readFrameAt(cassette, index))
  const file = outputFile ?? createShowOutputPath(`${basename(cassette.folder)}-${index}.png`)
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, image)
  console.log(formatPath(file))
}

function printTimeline(cassette: Cassette): void {
  const { steps, frames, completions, models, recordedAt, size, usage, cost } = cassette.recording()
  const tasks = cassette.data.entries.flatMap((entry) => (entry.type === 'run' ? entry.prompt.task : []))
  const headerRows = [
    ['Cassette', formatPath(cassette.folder)],
    ['Recorded', `${recordedAt} on ${cassette.data.desktop.system}, ${size.width}x${size.height}`],
    [
      'Model',
      `${models.join(', ') || 'none'}: ${formatCount(completions.length, 'request')}, ${formatCount(countTokens(usage), 'token')}, ${formatDollars(cost)}`,
    ],
    ...tasks.map((task) => ['Task', truncateText(task, 300)]),
    ...listAutomaticMasks(frames).map((mask) => ['Mask', formatMaskListing(mask)]),
  ]
  const rows = steps.map(({ step, title, before, completion, outcome }, index): Cell[] => [
    step,
    title,
    before,
    completion === steps[index - 1]?.completion ? '' : completion,
    truncateText(`${outcome?.error ? 'ERROR ' : ''}${outcome?.text ?? ''}`, 80),
  ])
  console.log(formatTable(['Test', cassette.data.test.join(' > ')], headerRows))
  console.log(`\n${formatTable(['Step', 'Action', 'Frame', 'Completion', 'Result'], rows)}`)
}
