/** A minimal editor, so that the timings measure this package. Escape writes the text length to a file. */
export const APP = `wm geometry . 600x400+0+0
pack [label .title -text Notes]
pack [text .text -wrap char] -fill both -expand 1
focus -force .text
bind . <Escape> {
  set file [open $::env(HOME)/length w]
  puts -nonewline $file [.text count -chars 1.0 end-1c]
  close $file
}
`

export const CONFIG = `import { cua } from 'vitest-cua/plugin'
export default { plugins: process.env.WITHOUT_US ? [] : [cua({ maxSteps: 1000, maxCost: 1000, verify: false })] }
`

/** `timed` appends each time to the file that TIMES names. */
const PRELUDE = `import { appendFileSync, readFileSync } from 'node:fs'
import * as v from 'valibot'
import { aroundEach, expect } from 'vitest'
import { cuaTest, readCassette } from 'vitest-cua'
const note = (name, ms) => appendFileSync(process.env.TIMES, JSON.stringify([name, ms]) + '\\n')
async function timed(name, work) {
  const start = performance.now()
  const result = await work()
  note(name, performance.now() - start)
  return result
}
const open = (desktop) => desktop.launch('wish', ['app.tcl'])
`

export const createScreenSpec = (width: number, height: number): string => `${PRELUDE}
const cua = { screen: { width: ${width}, height: ${height} } }
aroundEach((run, { task }) => (task.name === 'empty' ? timed('A test that only opens a desktop', run) : run()))
cuaTest('all', { cua }, async ({ desktop, agent }) => {
  await timed('\`desktop.launch\`', () => open(desktop))
  await timed('\`agent.run\`, 6 steps', () => agent.run('Edit'))
  await timed('\`agent.check\`', () => agent.check('It is empty'))
  await timed('\`agent.extract\`', () => agent.extract('Is it empty?', v.boolean()))
  await timed('\`toMatchScreen\`', () => expect(desktop).toMatchScreen())
  await timed('\`desktop.screenshot\`', () => desktop.screenshot())
  await timed('\`desktop.click\`', () => desktop.click(100, 100))
  await timed('\`desktop.press\`', () => desktop.press('a'))
  await timed('\`desktop.ignore\`', () => desktop.ignore({ x: 0, y: 0, width: 640, height: 400 }).dispose())
})
cuaTest('empty', { cua }, ({ desktop }) => {})
`

export const createTypingSpec = (length: number): string => `${PRELUDE}
cuaTest.for([['ASCII', 'Some words, typed.\\n'], ['Greek', 'Λίγες λέξεις, εδώ.\\n']])('%s', async ([script, line], { desktop }) => {
  await open(desktop)
  await desktop.click(100, 100)
  await timed('\`desktop.type\`, ' + script, async () => {
    await desktop.type(line.repeat(${length}).slice(0, ${length}))
    await desktop.press('Escape')
    await expect.poll(() => readFileSync(desktop.home + '/length', 'utf8'), { interval: 5, timeout: 120000 }).toBe('${length}')
  })
})
`

export const STEPS_SPEC = `${PRELUDE}
cuaTest('edits', async ({ desktop, agent }) => {
  await open(desktop)
  const run = await timed('\`agent.run\`', () => agent.run('Edit'))
  await timed('\`toHavePerformed\`', () => expect(run).not.toHavePerformed({ action: 'type', text: /z/ }))
  await timed('\`readCassette().timeline()\`', () => readCassette('__cassettes__/steps.test.ts/edits').timeline())
})
`

/** A custom agent, which resends its whole history in each request. */
export const createCustomAgentSpec = (steps: number): string => `${PRELUDE}
cuaTest('own', async ({ desktop, cassette }) => {
  await open(desktop)
  const messages = [{ role: 'user', content: 'Point ${steps}' }]
  const request = { model: 'claude-sonnet-5-6', max_tokens: 1000, tools: [{ type: 'computer_toolset_20260801' }], messages }
  const spent = { '\`cassette.client\`': 0, '\`desktop.perform\`': 0 }
  const add = async (name, work) => {
    const start = performance.now()
    return work().finally(() => (spent[name] += performance.now() - start))
  }
  for (;;) {
    const { content, stop_reason } = await add('\`cassette.client\`', () => cassette.client.messages.create(request))
    if (stop_reason !== 'tool_use') break
    messages.push({ role: 'assistant', content })
    messages.push({ role: 'user', content: await add('\`desktop.perform\`', () => desktop.perform(content)) })
  }
  for (const [name, ms] of Object.entries(spent)) note(name, ms)
})
`

/** On recorded screens, so that what grows with the number of tests is not hidden behind starting desktops. */
export const createManyTestsSpec = (count: number, namePrefix = 'test'): string => `${PRELUDE}
for (let index = 0; index < ${count}; index++)
  cuaTest('${namePrefix} ' + index, { cua: { desktop: 'recorded' } }, ({ agent }) => agent.run('Edit'))
`

export const PLAIN_SPEC = `import { expect, test } from 'vitest'
test('adds', () => expect(1 + 1).toBe(2))
`
