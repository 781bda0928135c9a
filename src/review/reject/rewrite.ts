import type { Cassette } from '../../cassette/cassette.ts'
import { FrameReader } from '../../cassette/frame-reader.ts'
import type { Entry } from '../../cassette/schema.ts'
import { getImageNames, isRow } from '../../cassette/timeline.ts'
import { CassetteWriter, writeCassetteData } from '../../cassette/writer.ts'
import { overlaps, type Rect } from '../../core/geometry.ts'
import type { ReferenceFrame } from '../../core/reference-frame.ts'
import type { Change } from '../change.ts'
import { copyArea } from '../screens/copy-area.ts'
import { isMaskChange, isPixelChange, type ChangeSummary } from './plan.ts'

/** Writes the new cassette to `outputDirectory`, without the changes with `ids`. `findObstacle` must allow it. */
export async function writeWithoutChanges(
  summaries: ChangeSummary[],
  ids: ReadonlySet<string>,
  [oldCassette, newCassette]: [Cassette, Cassette],
  outputDirectory: string,
): Promise<void> {
  const writer = new CassetteWriter(outputDirectory)
  writer.reuseImages(newCassette)
  writer.reuseImages(oldCassette)
  const [oldReader, newReader] = [new FrameReader(oldCassette), new FrameReader(newCassette)]
  const screens = new Map(summaries.map((summary) => [summary.frameIndex, summary]))
  const isResultRejected = summaries.some(({ changes }) =>
    changes.some(({ id, kind }) => ids.has(id) && kind === 'result-changed'),
  )
  const entries: Entry[] = []
  let frameIndex = 0
  for (const [index, newEntry] of newCassette.data.entries.entries()) {
    const entry = isResultRejected ? restoreResult(newEntry, oldCassette.data.entries[index]!) : newEntry
    if (!isRow(entry) || !entry.frame) {
      entries.push(entry)
      continue
    }
    let reference = await newReader.readFrame(frameIndex)
    const { changes = [], oldFrameIndex } = screens.get(frameIndex++) ?? {}
    const rejected = changes.filter(({ id }) => ids.has(id))
    if (rejected.length > 0)
      reference = revertChanges(reference, await oldReader.readFrame(oldFrameIndex!), rejected)
    entries.push({ ...entry, frame: { ...entry.frame, ...writer.storeFrame(reference) } })
  }
  // Images that are already written are skipped, which leaves those of a custom agent's requests.
  for (const name of getImageNames(entries)) writer.copyImage(newCassette, name)
  await writer.takeSnapshot(newCassette.data)
  writeCassetteData(outputDirectory, { ...newCassette.data, entries })
}

/** A completion's digest covers the results before it, so both are restored together. */
function restoreResult(newEntry: Entry, oldEntry: Entry): Entry {
  if (newEntry.type === 'step' && oldEntry.type === 'step')
    return { ...newEntry, text: oldEntry.text, error: oldEntry.error }
  return newEntry.type === 'completion' ? oldEntry : newEntry
}

function revertChanges(
  reference: ReferenceFrame,
  oldReference: ReferenceFrame,
  changes: Change[],
): ReferenceFrame {
  const areas = changes.flatMap((change) => change.areas)
  const isReverted = ({ rect }: { rect: Rect }) => areas.some((area) => overlaps(area, rect))
  const { moving, fields, textPatterns, transientText, skipped } = changes.some(isMaskChange)
    ? oldReference
    : reference
  const oldAlternates = oldReference.alternates.filter(isReverted)
  const pixelAreas = [
    ...changes
      .filter((change) => isPixelChange(change) || isMaskChange(change))
      .flatMap((change) => change.areas),
    ...oldAlternates.map(({ rect }) => rect),
  ]
  return {
    ...reference,
    frame: pixelAreas.reduce((frame, area) => copyArea(oldReference.frame, frame, area), reference.frame),
    alternates: [...reference.alternates.filter((alternate) => !isReverted(alternate)), ...oldAlternates],
    moving,
    fields,
    textPatterns,
    transientText,
    skipped,
  }
}
