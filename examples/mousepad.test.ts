import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect } from 'vitest'
import { cuaTest } from 'vitest-cua'

cuaTest('saves a note', async ({ desktop, agent }) => {
  const note = join(desktop.home, 'note.txt')
  await desktop.launch('mousepad', [note])

  await agent.run('Write "Buy milk" in the note, and save it')

  expect(await readFile(note, 'utf8')).toContain('Buy milk')
})
