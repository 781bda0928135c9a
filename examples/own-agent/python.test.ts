import { execFile, spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect } from 'vitest'
import { cuaTest } from 'vitest-cua'
import { INVOICE, openForm, savedInvoice, TASK } from './invoice.ts'

// Needs xdotool, scrot, and a Python with the `anthropic` package: AGENT_PYTHON=path/to/python
const python = process.env.AGENT_PYTHON ?? 'python3'
const probe = `import importlib.util as u, shutil as s; assert u.find_spec("anthropic") and s.which("xdotool") and s.which("scrot")`
const isMissing = spawnSync(python, ['-c', probe]).status !== 0

cuaTest.skipIf(isMissing)('fills the form', async ({ desktop, cassette, signal }) => {
  await openForm(desktop)
  const proxy = await cassette.proxy()

  const { stdout } = await promisify(execFile)(python, [join(import.meta.dirname, 'agent.py'), TASK], {
    env: { ...desktop.env, ...proxy.env },
    signal,
  })

  expect(stdout).toContain('108')
  expect(await savedInvoice(desktop)).toEqual(INVOICE)
})
