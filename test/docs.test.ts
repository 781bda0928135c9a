import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { startStandIn } from '../src/stand-in/index.ts'
import { listSnippets, PAGES } from './package/snippets.ts'
import { copyFixtureProject, REPOSITORY } from './support/project.ts'
import { createScenarioBatch } from './support/scenarios.ts'

const readPage = (page) => readFileSync(join(REPOSITORY, page), 'utf8')

function listAnchors(page) {
  return [...readPage(page).matchAll(/^#+ (.+)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  )
}

test.for(PAGES)('each relative link of %s resolves', (page) => {
  const brokenLinks = [...readPage(page).matchAll(/\]\(([^#):]*)(?:#([^)]+))?\)/g)].filter(
    ([, path, anchor]) => {
      const file = path ? join(dirname(page), path) : page
      return !existsSync(join(REPOSITORY, file)) || (anchor && !listAnchors(file).includes(anchor))
    },
  )
  expect(brokenLinks.map(([link]) => link)).toEqual([])
})

const IMPORT_PATTERN = /^import [^']*'[^']+'\n/gm

/** Converts a snippet to a spec. A snippet that declares no test becomes the body of one. */
function buildSpec(code) {
  const body = code.replaceAll(IMPORT_PATTERN, '').replace('export default', 'const _config =')
  const fixtures = /\b(agent|desktop)\./.test(body) ? 'desktop, agent' : ''
  const tests = body.includes('cuaTest(') ? body : `cuaTest('runs', async ({ ${fixtures} }) => {\n${body}})`
  return `${code.match(IMPORT_PATTERN)?.join('') ?? ''}${tests}`
}

// The package test runs the snippets of the README, and the Bedrock SDK is not installed.
const SNIPPETS = new Map<string, string>(
  PAGES.filter((page) => page !== 'README.md')
    .flatMap((page) => listSnippets(page).map(({ line, code }) => [`${page}:${line}`, code]))
    .filter(([, code]) => !code.includes('bedrock-sdk')),
)

const SCRIPTS = {
  '': [[{ action: 'screenshot' }]],
  'Write "Buy milk"': [
    [
      { action: 'type', text: 'Buy milk' },
      { action: 'key', text: 'ctrl+s' },
    ],
  ],
  'Work out': [[{ action: 'type', text: '{{a}}+30=' }]],
  'The display shows': [[{ tool: 'answer', input: { reason: 'It does.', value: true } }]],
  'all the tents': [[{ tool: 'stock', input: { product: 'tent' } }]],
}

const getSpecPath = (location) => `${location.replace(':', '-')}.test.ts`

const testSnippet = createScenarioBatch(async (locations) => {
  const specs = locations.map((location) => [getSpecPath(location), buildSpec(SNIPPETS.get(location))])
  const project = copyFixtureProject('manual-snippets', Object.fromEntries(specs))
  await using api = await startStandIn({ scripts: SCRIPTS })
  const PATH = [dirname(process.execPath), project.path('bin'), '/usr/bin'].join(':')
  const env = { ...api.env, PATH, APP_PASSWORD: 'correct horse' }
  const args = ['--record', '--reporter=dot', '--reporter=json', '--outputFile.json=results.json']
  const { code, output } = await project.run(args, { env, timeoutMs: 230_000 })
  expect(project.exists('results.json'), output).toBe(true)
  const { success, testResults } = JSON.parse(project.read('results.json'))
  // An error outside every test, such as an unhandled rejection, shows only in the exit code.
  if (success) expect(code, output).toBe(0)
  return (location) => testResults.find(({ name }) => name === project.path(getSpecPath(location)))
})

for (const location of SNIPPETS.keys()) {
  testSnippet(`the snippet at ${location} records and replays`, location, (getSpecResult) => {
    const { status, message, assertionResults } = getSpecResult(location)
    expect([message, ...assertionResults.flatMap(({ failureMessages }) => failureMessages)]).toEqual([''])
    expect(status).toBe('passed')
    expect(assertionResults.map((result) => result.status)).toContain('passed')
  })
}
