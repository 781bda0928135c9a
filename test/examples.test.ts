import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scripts } from '../examples/tools/scripts.ts'
import { startStandIn } from '../src/stand-in/index.ts'
import { makeProject, REPOSITORY } from './support/project.ts'

test('the GTK example records, and its broken build fails the replay on one digit', async () => {
  const project = makeProject()
  for (const name of ['gtk-form.test.ts', 'apps']) {
    cpSync(join(REPOSITORY, 'examples', name), project.path(name), { recursive: true })
  }
  await using api = await startStandIn({ scripts })
  const recorded = await project.run(['--record'], { env: api.env })
  expect(recorded.code, recorded.output).toBe(0)

  const requests = api.requests.length
  const { tests } = await project.run([], { env: { ...api.env, INVOICE_BUILD: 'broken' } })
  expect(tests['fill form'].names).toEqual(['ReplayDivergenceError'])
  expect(tests['fill form'].errors[0]).toMatch(/type "9".* px in a \d{1,2}x\d{1,2} area/s)
  expect(api.requests).toHaveLength(requests)

  const [failed] = JSON.parse((await project.cli(['log', '--errors', '--json'])).stdout)
  expect((await project.cli(['show', failed.before, '--png', 'before.png'])).code).toBe(0)
  expect(project.exists('before.png')).toBe(true)
})
