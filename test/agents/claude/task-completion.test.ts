import { expect, test } from 'vitest'
import { secret } from '../../../src/core/secret.ts'
import { rejectIneffectiveOptions } from '../../../src/agents/claude/agent-options.ts'
import { startStandIn } from '../../../src/stand-in/index.ts'
import { copyFixtureProject } from '../../support/project.ts'
import { createAnswerTurn } from '../../support/stand-in-scripts.ts'

const createCompletionCall = (summary) => ({ tool: 'task_complete', input: { summary } })

async function recordTest(name, scripts, project = copyFixtureProject('task-completion'), flag = '--record') {
  await using api = await startStandIn({ scripts })
  const { tests, output } = await project.run([flag, '-t', `^${name}$`], { env: api.env })
  expect(api.refusals).toEqual([])
  return { ...tests[name], output, project, requests: api.requests }
}

test("a task without task_complete fails with Claude's text after one reminder, and can be resumed", async () => {
  const failed = await recordTest('run', {
    Save: [{ text: 'I was unable to save it.' }, { raw: [] }, 'Unused.'],
  })
  expect(failed.errors).toEqual([
    expect.stringMatching(/without calling task_complete.*"I was unable to save it\."/),
  ])
  expect(failed.requests).toHaveLength(2)
  expect(failed.project.exists('__cassettes__')).toBe(false)

  const resumed = await recordTest('run', { Save: ['Saved.'] }, failed.project, '--record=missing')
  expect(resumed.state, resumed.output).toBe('passed')
  expect(resumed.requests).toHaveLength(1)
})

test('task_complete is accepted only with a summary, last in a turn without errors, and is printed', async () => {
  const { state, output, requests } = await recordTest('run', {
    Save: [
      { raw: [] },
      [{ tool: 'missing_tool' }, createCompletionCall('After an error.')],
      [createCompletionCall('Too early.'), createCompletionCall(' ')],
      [createCompletionCall('The note is saved.')],
    ],
  })
  expect(state, output).toBe('passed')
  expect(requests).toHaveLength(4)
  expect(output).toContain('task complete: "The note is saved."')
})

test('check fills in vars and diverges on another value, and extract parses a stringified answer', async () => {
  const scripts = {
    'The total is 90': [{ raw: [] }, createAnswerTurn(true)],
    'Read the row': [createAnswerTurn('{"units":9}')],
  }
  const { state, output, project } = await recordTest('questions', scripts)
  expect(state, output).toBe('passed')
  const { tests } = await project.run(['-t', 'questions'], { env: { TOTAL: '91' } })
  expect(tests.questions.errors[0]).toContain('The total is 91')
})

test.for([
  ['check', { tools: ['bash'] }, '"tools" has no effect on agent.check'],
  ['extract', { approve: () => true }, '"approve" has no effect on agent.extract'],
  ['check', { vars: { pin: secret('a-dummy-pin') } }, 'cannot take a secret for {{pin}}'],
  ['run', { share: ['out'] }, '"share" has no effect on agent.run'],
  ['run', { tools: ['editor'], share: ['out'], commandTimeout: 5 }, '"commandTimeout" has no effect'],
])('agent.%s rejects an option that it would ignore: %j', ([method, options, expected]) => {
  expect(() => rejectIneffectiveOptions(method, options, options)).toThrow(expected)
})
