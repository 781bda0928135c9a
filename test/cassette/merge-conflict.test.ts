import { execFileSync, spawnSync } from 'node:child_process'
import { mkdtempDisposableSync, readdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readFrameAt } from '../../src/cassette/frame-reader.ts'
import { readConflictSides, selectSide } from '../../src/cassette/merge-conflict.ts'
import { CassetteWriter } from '../../src/cassette/writer.ts'
import { createBlankFrame, fillRect, getColours } from '../../src/core/frame.ts'

const SIZE = { width: 64, height: 64 }
const GIT_OPTIONS = [
  '-c',
  'user.name=Test',
  '-c',
  'user.email=test@example.invalid',
  '-c',
  'commit.gpgsign=false',
]

/** Replaces the cassette in `directory` with one whose only screen has `colour`, and commits it. */
async function commitCassette(directory: string, colour: number): Promise<void> {
  for (const name of readdirSync(directory)) if (name !== '.git') rmSync(join(directory, name))
  const writer = new CassetteWriter(directory)
  const frame = fillRect(createBlankFrame(SIZE), { x: 0, y: 0, ...SIZE }, colour)
  writer.entries.push({ type: 'screen', kind: 'screen', frame: writer.storeFrame({ frame, alternates: [] }) })
  await writer.save({
    test: ['screen'],
    desktop: { kind: 'private', ...SIZE, system: '', fonts: [], confined: false },
  })
  execFileSync('git', ['add', '-A'], { cwd: directory })
  execFileSync('git', [...GIT_OPTIONS, 'commit', '-qm', String(colour)], { cwd: directory })
}

test('both sides of a Git merge conflict are read whole, also if their images were deleted', async () => {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'cua-conflict-'))
  const runGit = (...args: string[]) =>
    spawnSync('git', [...GIT_OPTIONS, ...args], { cwd: directory.path }).status
  runGit('init', '-qb', 'ours')
  await commitCassette(directory.path, 0x101010)
  runGit('switch', '-qc', 'theirs')
  await commitCassette(directory.path, 0x303030)
  runGit('switch', '-q', 'ours')
  await commitCassette(directory.path, 0x202020)
  expect(runGit('merge', 'theirs')).toBe(1)
  for (const name of readdirSync(directory.path))
    if (name.endsWith('.webp')) rmSync(join(directory.path, name))

  const frames = await Promise.all(readConflictSides(directory.path).map((side) => readFrameAt(side, 0)))
  expect(frames.map(({ rows }) => getColours(rows[0]!)[0]! & 0xffffff)).toEqual([0x202020, 0x303030])
})

test.for(['ours', 'theirs'] as const)('selectSide keeps the common lines and those of %s', (sideName) => {
  const text = 'a\n<<<<<<< HEAD\nours\n||||||| base\nbase\n=======\ntheirs\n>>>>>>> branch\nb'
  expect(selectSide(text, sideName)).toBe(`a\n${sideName}\nb`)
})
