import { expect } from 'vitest'
import { CHANGED, copyFormSpec } from '../../support/form.ts'
import { createScenarioBatch } from '../../support/scenarios.ts'
import { createAnswerTurn, filterByPrompt } from '../../support/stand-in-scripts.ts'

const SCRIPTS = {
  ready: [createAnswerTurn(true)],
  fire: [createAnswerTurn(false, 'Nothing burns.')],
  fields: ['There are two.', createAnswerTurn({ fields: 'two' }), createAnswerTurn({ fields: 2 })],
  buttons: [createAnswerTurn({ fields: 2 })],
  colour: Array.from({ length: 9 }, () => createAnswerTurn('grey')),
}

const testScenario = createScenarioBatch(async (names) => {
  const spec = copyFormSpec('questions.test.ts')
  const { tests: recorded, requests } = await spec.runWithStandIn(names, ['--record'], SCRIPTS)
  const { tests: replayed } = await spec.runTests(names, [], CHANGED)
  return { recorded, replayed, requests }
})

for (const [name, subject] of [
  ['true claim', 'agent.check with a true claim'],
  ['expected rejection', 'agent.check with a false claim that the test expects'],
  ['transform', 'agent.extract with a schema that transforms its value'],
  ['json schema', 'agent.extract with a schema that has a JSON Schema'],
]) {
  testScenario(`${subject} records and replays`, name, ({ recorded, replayed }) => {
    for (const tests of [recorded, replayed])
      expect(tests[name]).toMatchObject({ state: 'passed', errors: [] })
  })
}

testScenario(
  'agent.check sends a screenshot, and declares only the answer tool',
  'true claim',
  ({ requests }) => {
    expect(filterByPrompt(requests, 'ready')[0]).toMatchObject({
      tools: [{ name: 'answer' }],
      messages: [{ content: [{}, { type: 'image' }] }],
    })
  },
)

testScenario(
  "agent.check fails a false claim with Claude's reason, and stores no cassette",
  'false claim',
  ({ recorded, replayed }) => {
    expect(recorded['false claim'].errors).toEqual([
      'Claude says that "It is on fire" is false: Nothing burns.',
    ])
    expect(replayed['false claim'].errors[0]).toContain('has no cassette yet')
  },
)

testScenario(
  'agent.check does not replay its answer on a changed screen',
  'changed screen',
  ({ replayed }) => {
    expect(replayed['changed screen'].errors[0]).toContain(
      'the screen differs from the recording when Claude was asked about it',
    )
  },
)

testScenario("agent.extract sends the schema's JSON Schema", 'json schema', ({ requests }) => {
  expect(filterByPrompt(requests, 'buttons')[0].tools).toMatchObject([
    { input_schema: { properties: { value: { title: 'Count' } } } },
  ])
})

testScenario('agent.extract sends the validation error of an invalid answer', 'transform', ({ requests }) => {
  expect(JSON.stringify(filterByPrompt(requests, 'fields').at(-1).messages.at(-1))).toContain(
    'value.fields: Invalid type',
  )
})

testScenario(
  'agent.extract fails if the recorded answer violates a changed schema',
  'changed schema',
  ({ replayed }) => {
    expect(replayed['changed schema'].errors[0]).toMatch(
      /^the recorded answer to .+ does not fit its schema[^]+--heal/,
    )
  },
)

testScenario('agent.extract fails after four invalid answers', 'invalid answers', ({ recorded }) => {
  expect(recorded['invalid answers'].errors[0]).toContain('no usable reply in 4 turns')
})

testScenario('agent.extract rejects a value that is not a Standard Schema', 'no schema', ({ recorded }) => {
  expect(recorded['no schema'].errors[0]).toContain('needs a Standard Schema')
})
