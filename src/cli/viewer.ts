import { basename } from 'node:path'
import type { Cassette } from '../cassette/cassette.ts'
import { toRelativePath } from '../cassette/paths.ts'
import { computeHash } from '../core/hash.ts'
import { NO_USAGE } from '../core/usage.ts'
import { writeReport } from '../reporters/html.ts'
import type { ReportTest } from '../reporters/report-data.ts'
import { openPage } from './browser.ts'
import { findProjectRoot, createShowOutputPath } from './files.ts'
import { getSpecPath } from './inventory/stored.ts'

/** Opens a cassette in the viewer at timeline position `index`, without overwriting the last run's report. */
export async function openInViewer(cassette: Cassette, index: number): Promise<void> {
  const root = findProjectRoot()
  const directory = toRelativePath(root, cassette.folder)
  const recording = cassette.recording()
  const test: ReportTest = {
    id: computeHash(directory),
    name: cassette.data.test.join(' > '),
    file: toRelativePath(root, getSpecPath(cassette.folder)),
    state: 'stored',
    duration: 0,
    errors: [],
    trace: {
      mode: 'replay',
      desktop: cassette.data.desktop.kind,
      cassette: directory,
      recording,
      changed: false,
      durations: [],
      ignored: [],
      apps: [],
      spent: { usage: NO_USAGE, cost: 0, requests: 0 },
    },
  }
  const images = Object.fromEntries(
    cassette.imageNames().map((name) => [name, cassette.image(name).toString('base64')]),
  )
  const file = createShowOutputPath(`${basename(cassette.folder)}-${test.id}.html`)
  await writeReport(
    { startedAt: recording.recordedAt, duration: 0, mode: 'replay', tests: [test], images },
    file,
  )
  await openPage(file, `#test=${test.id}&step=${index}`)
}
