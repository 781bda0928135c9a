import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import type { JsonObject } from '../../src/core/json.ts'
import { createTool } from '../../src/executor/tools/index.ts'
import { computeMedian } from './bench.ts'

const ROUNDS = 60

export const CASES: [name: string, tool: 'bash' | 'editor', input: JsonObject][] = [
  ['a bash command', 'bash', { command: 'cat note.txt' }],
  ['a bash command that starts the shell', 'bash', { restart: true, command: 'cat note.txt' }],
  ['an editor view', 'editor', { command: 'view', path: 'note.txt' }],
  [
    'an editor replace',
    'editor',
    { command: 'str_replace', path: 'note.txt', old_str: 'milk', new_str: 'milk' },
  ],
]

/** The median milliseconds of each case, in this process. */
export async function measureToolTimes(): Promise<number[]> {
  const root = mkdtempSync(path.join(tmpdir(), 'cua-bench-'))
  const home = path.join(root, 'home')
  mkdirSync(home)
  writeFileSync(path.join(home, 'note.txt'), 'Buy milk\n')
  const medians: number[] = []
  for (const [, spec, input] of CASES) {
    const tool = await createTool(spec, { home, root, unconfined: true })
    const times: number[] = []
    for (let round = 0; round < ROUNDS; round++) {
      const start = performance.now()
      await tool.run(input, new AbortController().signal)
      times.push(performance.now() - start)
    }
    await tool.close?.()
    medians.push(computeMedian(times))
  }
  rmSync(root, { recursive: true })
  return medians
}

if (process.argv[1] === import.meta.filename) console.log((await measureToolTimes()).join(' '))
