import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { makeProject, REPOSITORY } from './support/project.ts'

const readExample = (name: string) => [name, readFileSync(join(REPOSITORY, 'examples', name))] as const

// This test is billed, so it needs an explicit opt-in:  CUA_TEST_CLAUDE=1 npx vitest run test/claude.test.ts
test.runIf(process.env.CUA_TEST_CLAUDE === '1')(
  'real Claude records the GTK form',
  { timeout: 900_000 },
  async () => {
    const project = makeProject(Object.fromEntries(['gtk-form.test.ts', 'apps/invoice.py'].map(readExample)))
    const credentialVariables = Object.entries(process.env).filter(([name]) =>
      /^ANTHROPIC_|_PROXY$|^XDG_CONFIG_HOME$/i.test(name),
    )
    const env = { HOME: homedir(), ANTHROPIC_BASE_URL: undefined, ...Object.fromEntries(credentialVariables) }

    const recorded = await project.run(['--record'], { env, timeoutMs: 600_000 })
    expect(recorded.code, recorded.output).toBe(0)
    expect((await project.cli(['cassettes'])).output).toContain('claude-')

    const replayed = await project.run()
    expect(replayed.code, replayed.output).toBe(0)
    const broken = await project.run([], { env: { INVOICE_BUILD: 'broken' } })
    expect(broken.tests['fill form']?.names).toContain('ReplayDivergenceError')
  },
)
