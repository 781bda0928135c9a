import { expect, test } from 'vitest'
import { decodeImage } from '../../src/core/image.ts'
import { startStandIn } from '../../src/stand-in/index.ts'
import { copyFixtureProject } from '../support/project.ts'

test('text locators and toHaveText work without a cassette, and a late error fails the test', async () => {
  const project = copyFixtureProject('text-locators')
  const { tests } = await project.run(['locators'])
  expect(tests['locates text']).toMatchObject({ errors: [], state: 'passed' })
  expect(tests['a message that expires']).toMatchObject({ errors: [], state: 'passed' })
  expect(tests['a message that is replaced by an error'].errors[0]).toContain(
    '"Error: disk full" appeared after',
  )
  expect(project.exists('__cassettes__')).toBe(false)
})

test('agent.check with a region sends and compares only that region', async () => {
  const answer = { tool: 'answer', input: { reason: 'It is.', value: true } }
  await using api = await startStandIn({ scripts: { '': [[answer]] } })
  const project = copyFixtureProject('text-locators')
  const recorded = await project.run(['--record', 'region'], { env: api.env })
  expect(recorded.code, recorded.output).toBe(0)
  const [, data] = /"data":"([^"]+)"/.exec(JSON.stringify(api.requests[0]))
  expect(await decodeImage(Buffer.from(data, 'base64'))).toMatchObject({ width: 200, height: 40 })

  const changedElsewhere = await project.run(['region'], { env: { NOTE: 'Final' } })
  expect(changedElsewhere.tests['checks the total']).toMatchObject({ errors: [], state: 'passed' })
  const changedInside = await project.run(['region'], { env: { TOTAL: '103.50' } })
  expect(changedInside.tests['checks the total'].names).toEqual(['ReplayDivergenceError'])
})
