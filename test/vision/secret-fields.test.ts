import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { contains } from '../../src/core/geometry.ts'
import { openPrivateDesktop } from '../../src/executor/backends/private.ts'
import { LiveDesktop } from '../../src/executor/live-desktop.ts'

const POINTS = {
  field: { x: 60, y: 56 },
  status: { x: 40, y: 79 },
  movedField: { x: 100, y: 126 },
  preview: { x: 60, y: 158 },
}

/** Types a secret into the form, submits it, and returns the names of the `POINTS` that are then masked. */
async function listMaskedPoints(env, { task, signal, onTestFinished }, text = 'dummy-Key-73915') {
  const root = join(import.meta.dirname, '../fixtures/apps')
  const screen = { width: 480, height: 320 }
  const desktop = new LiveDesktop(await openPrivateDesktop({ root, key: task.id, screen, signal }), signal, {
    projectRoot: import.meta.dirname,
    beforeAppClose: async () => {},
  })
  onTestFinished(() => desktop.close())
  const app = await desktop.launch('wish', ['password-form.tcl'], { env })
  await desktop.waitForStableScreen()
  await desktop.type([{ text, placeholder: { name: 'key', secret: true } }])
  await desktop.perform({ action: 'key', text: 'Return' })
  await vi.waitFor(() => expect(app.output).toContain('submitted'), 30_000)
  const fields = desktop.masker.fieldsIn(await desktop.waitForStableScreen())
  return Object.keys(POINTS).filter((name) => fields.some((field) => contains(field, POINTS[name])))
}

describe.concurrent('the mask of a secret', () => {
  test.for(['disable', 'fade', 'restyle'])(
    'stays after the form does %j to its field',
    async (ON_SUBMIT, context) => {
      expect(await listMaskedPoints({ ON_SUBMIT }, context)).toEqual(['field'])
    },
  )

  test('follows a field that is disabled and moved', async (context) => {
    expect(await listMaskedPoints({ ON_SUBMIT: 'move' }, context)).toEqual(['movedField'])
  })

  test.for(['clear', 'remove'])(
    'is removed after the form does %j to its field',
    async (ON_SUBMIT, context) => {
      expect(await listMaskedPoints({ ON_SUBMIT }, context)).toEqual([])
    },
  )

  test('excludes a status label that reacts to the typing', async (context) => {
    expect(await listMaskedPoints({ KIND: 'password' }, context)).toEqual(['field'])
  })

  test('excludes a status label when bullets overflow the field', async (context) => {
    const text = 'dummy-Key-73915'.repeat(6)
    expect(await listMaskedPoints({ KIND: 'password' }, context, text)).toEqual(['field'])
  })

  test('includes a live preview in another font', async (context) => {
    expect(await listMaskedPoints({ KIND: 'preview' }, context)).toEqual(['field', 'preview'])
  })
})
