import { createHash } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { ScriptedCall, Turn } from '../../src/stand-in/index.ts'
import { REPOSITORY } from './project.ts'
import { SCREENSHOT } from './stand-in-scripts.ts'

export const PAD = join(REPOSITORY, 'test/fixtures/apps/pad.tcl')

export const clickField: ScriptedCall = { action: 'left_click', coordinate: [100, 60] }
export const clickSave: ScriptedCall = { action: 'left_click', coordinate: [70, 110] }

export const SAVE_A_NOTE: Turn[] = [
  [SCREENSHOT],
  [clickField, { action: 'type', text: 'milk' }, clickSave, SCREENSHOT],
  'It is saved.',
]

export const NOTE_CASSETTE = '__cassettes__/pad.test.ts/saves-a-note'

/** Returns a hash of the names and contents of the files in `directory`. */
export function hashDirectory(directory: string): string {
  const sha = createHash('sha256')
  for (const name of readdirSync(directory).toSorted())
    sha.update(name).update(readFileSync(join(directory, name)))
  return sha.digest('hex')
}
