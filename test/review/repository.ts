import { execFileSync } from 'node:child_process'
import { rmSync } from 'node:fs'
import { readCassette } from '../../src/cassette/cassette.ts'
import { FrameReader } from '../../src/cassette/frame-reader.ts'
import type { Entry } from '../../src/cassette/schema.ts'
import { CassetteWriter } from '../../src/cassette/writer.ts'
import { findCassetteDirectories } from '../../src/cli/inventory/stored.ts'
import type { DistinctChange } from '../../src/core/distinct-change.ts'
import { cropFrame, type Frame } from '../../src/core/frame.ts'
import { computeHash } from '../../src/core/hash.ts'
import type { ReferenceFrame } from '../../src/core/reference-frame.ts'
import { readChangedCassettes } from '../../src/review/git/changed-cassettes.ts'
import { GitCommit } from '../../src/review/git/repository.ts'
import { listCassetteChanges } from '../../src/review/list-changes.ts'
import { rejectChanges } from '../../src/review/reject/reject-changes.ts'
import { makeProject } from '../support/project.ts'
import { SCREEN_SIZE } from './screens.ts'

/** A click on a frame, or any entry without a frame. */
export type Row = Entry | (Partial<ReferenceFrame> & { frame: Frame; coordinate?: number[] })

export const getCassettePath = (name: string) => `__cassettes__/app.test.ts/${name}`
export const hashFrame = (frame: Frame) => computeHash(cropFrame(frame))

/** A project in a new Git repository, whose cassettes are written directly. */
export function createRepository() {
  const project = makeProject({ '.gitignore': 'node_modules\n' })
  const runGit = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: project.root,
      env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' },
      encoding: 'utf8',
    })
  const { root } = project
  const readPairs = () =>
    readChangedCassettes(new GitCommit(root, 'HEAD'), root, findCassetteDirectories(root))
  runGit('init', '--quiet', '--initial-branch=main')
  return {
    ...project,
    runGit,
    commitAll(): void {
      runGit('add', '--all')
      runGit('commit', '--quiet', '--message=Update the cassettes')
    },
    async writeCassette(name: string, rows: Row[]): Promise<void> {
      const directory = project.path(getCassettePath(name))
      rmSync(directory, { recursive: true, force: true })
      const writer = new CassetteWriter(directory)
      writer.recordedAt = '2030-01-01T00:00:00.000Z'
      for (const row of rows) {
        if ('type' in row) writer.entries.push(row)
        else {
          const call = {
            tool: 'computer',
            input: { action: 'left_click', coordinate: row.coordinate ?? [70, 120] },
          }
          writer.entries.push({
            type: 'step',
            call,
            frame: writer.storeFrame({ alternates: [], ...row }),
            ms: 1,
          })
        }
      }
      const desktop = { kind: 'private' as const, ...SCREEN_SIZE, system: 'Linux', fonts: [], confined: true }
      await writer.save({ test: [name], desktop })
    },
    /** Decodes every frame, which also checks each image against its name. */
    async hashFrames(name: string): Promise<string[]> {
      const cassette = readCassette(project.path(getCassettePath(name)))
      const reader = new FrameReader(cassette)
      const hashes: string[] = []
      for (const index of cassette.recording().frames.keys())
        hashes.push(hashFrame((await reader.readFrame(index)).frame))
      return hashes
    },
    listChanges: async (): Promise<DistinctChange[]> =>
      (await listCassetteChanges(readPairs(), { root })).changes,
    rejectChanges: (...ids: string[]) => rejectChanges(readPairs(), new Set(ids), project.path('.cua')),
  }
}

export function createBashStep(text: string): Entry {
  return { type: 'step', call: { tool: 'bash', input: { command: 'cat total' } }, text, ms: 1 }
}
