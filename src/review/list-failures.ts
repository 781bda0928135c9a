import { createBlankFrame, applyPatch, type Frame } from '../core/frame.ts'
import { getArea, isSameSize } from '../core/geometry.ts'
import { decodeFrame, decodeImage } from '../core/image.ts'
import { getAutomaticMasks } from '../core/mask-list.ts'
import { quoteShellArg } from '../core/text.ts'
import type { Recording } from '../core/timeline.ts'
import { formatRunCommand } from '../reporters/commands.ts'
import type { ReportData, ReportTest } from '../reporters/report-data.ts'
import { describeResultChange } from './cassettes/entry-changes.ts'
import { ChangeCollector, type ChangeList, type ChangeSet } from './change-collector.ts'
import { copyArea } from './screens/copy-area.ts'
import { ScreenDiffer } from './screens/screen-differ.ts'

/** A command that would name more specs runs all of them. */
const MAX_COMMAND_FILES = 5

type Images = ReportData['images']

/** Lists the distinct changes at which tests diverged from their stored cassettes. */
export async function listFailureChanges({
  tests,
  images,
}: Pick<ReportData, 'tests' | 'images'>): Promise<ChangeList> {
  const collector = new ChangeCollector({ includesCloseUps: true })
  const differ = new ScreenDiffer()
  const testsByCassette = new Map<string, ReportTest>()
  for (const test of tests) {
    const { state, trace, name } = test
    if (state !== 'failed' || trace?.mode !== 'replay') continue
    const changeSet = await describeDivergence(trace, images, differ)
    if (!changeSet) continue
    testsByCassette.set(trace.cassette, test)
    await collector.addChanges({ name, cassette: trace.cassette }, changeSet)
  }
  const list = collector.listChanges()
  for (const change of list.changes)
    change.command = formatAcceptCommand(change.cassettes.map((cassette) => testsByCassette.get(cassette)!))
  return list
}

function formatAcceptCommand(tests: ReportTest[]): string {
  const [{ file, name }] = tests as [ReportTest]
  if (tests.length === 1) return formatRunCommand('--accept', { file, names: name.split(' > ') })
  const files = [...new Set(tests.map((test) => quoteShellArg(test.file)))]
  return ['npx vitest-cua run --accept', ...(files.length > MAX_COMMAND_FILES ? [] : files)].join(' ')
}

async function describeDivergence(
  { divergence, recording, actual, ignored }: NonNullable<ReportTest['trace']>,
  images: Images,
  differ: ScreenDiffer,
): Promise<ChangeSet | undefined> {
  if (divergence?.kind === 'tool-output-changed')
    return { changes: [describeResultChange(divergence.field, divergence.expected, divergence.actual)] }
  if (divergence?.kind !== 'screen-changed' && divergence?.kind !== 'did-not-hold') return undefined
  const frameIndex = recording?.steps[divergence.at]?.before
  const actualImage = actual && images[actual]
  if (!recording || frameIndex === undefined || !actualImage) return undefined
  const oldFrame = await decodeRecordedFrame(recording, frameIndex, images)
  const actualFrame = await decodeFrame(Buffer.from(actualImage, 'base64'))
  if (!oldFrame || !isSameSize(oldFrame, actualFrame)) return undefined
  // Outside the divergence's areas, the screens differ only in what replay tolerates.
  const newFrame = divergence.areas.reduce((frame, area) => copyArea(actualFrame, frame, area), oldFrame)
  const masks = [
    ...getAutomaticMasks(recording.frames[frameIndex]!).filter(({ isConditional }) => !isConditional),
    ...ignored.filter(({ from, to }) => from <= divergence.at && divergence.at < to).map(({ rect }) => rect),
  ]
  return { changes: await differ.diffScreens(oldFrame, newFrame, masks), oldFrame, newFrame }
}

/** Returns undefined if the trace lacks an image, as it does past its size limit. */
async function decodeRecordedFrame(
  { frames, size }: Recording,
  frameIndex: number,
  images: Images,
): Promise<Frame | undefined> {
  let frame = createBlankFrame(size)
  for (const patch of frames.slice(0, frameIndex + 1).flatMap(({ patches }) => patches)) {
    const image = images[patch.image]
    if (!image) return undefined
    frame = applyPatch(frame, patch, (await decodeImage(Buffer.from(image, 'base64'), getArea(patch))).data)
  }
  return frame
}
