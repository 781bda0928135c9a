import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { scripts } from '../../examples/tools/scripts.ts'
import { startStandIn } from '../../src/stand-in/index.ts'
import { REPOSITORY } from '../support/project.ts'
import { buildSnippetModules, listSnippets } from './snippets.ts'
import {
  createEmptyProject,
  packRepository,
  QUIET_NPM_FLAGS,
  REGISTRY_ENV,
  waitForSuccess,
} from './install.ts'

const project = createEmptyProject({ 'package.json': '{ "private": true, "type": "module" }\n' })
const runTool = (name, ...args) => project.exec(join(REPOSITORY, 'node_modules/.bin', name), args).finished
const clean = { code: 0, output: '' }
let tarball

beforeAll(async () => {
  ;({ tarball } = await packRepository())
  const packages = [tarball, 'vitest@5', '@types/node@26']
  await waitForSuccess(
    project.exec('npm', ['install', '-D', ...QUIET_NPM_FLAGS, ...packages], { env: REGISTRY_ENV }),
  )
}, 300_000)

function compileFiles(directory, files, options = {}) {
  for (const [name, text] of Object.entries(files)) project.write(`${directory}/${name}`, text)
  const compilerOptions = { strict: true, noEmit: true, module: 'nodenext', types: ['node'], ...options }
  project.write(`${directory}/tsconfig.json`, JSON.stringify({ compilerOptions }))
  return runTool('tsc', '-p', directory)
}

describe.concurrent('installed from its tarball', () => {
  test("the README's first test records, replays with no key, and fails on one digit", async () => {
    const [config, spec] = listSnippets('README.md')
    project.write('vitest.config.ts', config.code)
    project.write('invoice.test.ts', spec.code)
    // Outside the project, as an installed app would be.
    const app = project.path('../invoice-app')
    const source = `#!/usr/bin/python3\n${readFileSync(join(REPOSITORY, 'examples/apps/invoice.py'), 'utf8')}`
    writeFileSync(app, source)
    chmodSync(app, 0o755)
    const PATH = `${dirname(process.execPath)}:${dirname(app)}:${process.env.PATH}`
    const runNpx = (args, env) => project.exec('npx', ['--no', ...args], { env: { PATH, ...env } })
    await using api = await startStandIn({ scripts })

    await waitForSuccess(runNpx(['vitest-cua', 'run', '--record'], api.env))
    expect(project.exists('__cassettes__/invoice.test.ts/fill-form/cassette.json')).toBe(true)
    expect(api.requests).toHaveLength(5)

    const keyless = { ANTHROPIC_BASE_URL: api.url }
    expect((await waitForSuccess(runNpx(['vitest', 'run'], keyless))).output).toMatch(/Tests +1 passed/)

    writeFileSync(app, source.replace('os.environ.get("INVOICE_BUILD")', '"broken"'))
    const { code, output } = await runNpx(['vitest', 'run'], keyless).finished
    expect(output).toContain('the screen differs from the recording')
    expect(output).toContain('.cua/report/index.html')
    expect([code, api.requests.length]).toEqual([1, 5])
    const page = project.read('.cua/report/index.html')
    const [run, images] = ['run', 'images'].map((id) =>
      JSON.parse(page.split(`id="${id}">`)[1].split('</')[0]),
    )
    const { divergence, actual } = run.tests[0].trace
    expect(images[actual]).toBeTruthy()
    expect(divergence.areas).toHaveLength(1)
    expect(Math.max(divergence.areas[0].width, divergence.areas[0].height)).toBeLessThan(16)
  })

  test('publint and attw report no problems', async () => {
    const [publint, attw] = await Promise.all([
      runTool('publint', 'run', tarball, '--strict'),
      runTool('attw', tarball, '--profile', 'esm-only', '--no-definitely-typed'),
    ])
    expect(publint).toMatchObject({ code: 0, output: expect.stringContaining('All good') })
    expect(attw.code, attw.output).toBe(0)
  })

  test('its types compile in a strict project that has neither optional peer', async () => {
    expect(['msw', '@nut-tree-fork'].filter((name) => project.exists(`node_modules/${name}`))).toEqual([])
    const files = {
      'consumer.ts': readFileSync(join(import.meta.dirname, '../fixtures/package/consumer.ts')),
    }
    const options = { exactOptionalPropertyTypes: true, noUncheckedIndexedAccess: true, skipLibCheck: false }
    const { output } = await compileFiles('types', files, options)
    // `skipLibCheck: false` also reports errors in the declarations of other packages.
    const packageErrors = output
      .split('\n')
      .filter((line) => /^(?!\s|$|node_modules\/(?!vitest-cua\/))/.test(line))
    expect(packageErrors).toEqual([])
  })

  test("the manual's snippets compile", async () => {
    const files = buildSnippetModules((name) => project.exists(`node_modules/${name}`))
    expect(Object.keys(files).length).toBeGreaterThan(10)
    expect(await compileFiles('snippets', files, { skipLibCheck: true })).toMatchObject(clean)
  })

  test('it contains only runtime files, and no path of the build machine', () => {
    const root = project.path('node_modules/vitest-cua')
    const files = readdirSync(root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name).slice(root.length + 1))
    const allowedPattern =
      /^(dist\/.+\.(js|d\.ts|css|md)|assets\/.+|skills\/.+\.md|package\.json|LICENSE|(README|CHANGELOG)\.md)$/
    expect(files.filter((file) => !allowedPattern.test(file))).toEqual([])
    const machineStrings = [`${REPOSITORY}/`, dirname(tarball), `${homedir()}/.`, '://registry.', '../shared']
    const found = files.flatMap((file) => {
      const text = readFileSync(join(root, file), 'utf8')
      return machineStrings.filter((trace) => text.includes(trace)).map((trace) => `${file}: ${trace}`)
    })
    expect(found).toEqual([])
  })
})
