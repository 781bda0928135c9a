import { readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { REPOSITORY } from '../support/project.ts'

/** The identifiers that a snippet may use without importing them. */
const AMBIENT_DECLARATIONS = `declare const cua: typeof import('vitest-cua/plugin').cua
declare const { cuaTest, secret }: typeof import('vitest-cua')
declare const { expect }: typeof import('vitest')
declare const { readFile, writeFile }: typeof import('node:fs/promises')
declare const { desktop, agent, cassette }: import('vitest-cua').Fixtures & { cassette: unknown }
declare const task: string, note: string
`

/** The pages of the manual, relative to the repository. */
export const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync(join(REPOSITORY, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
]

/** The `ts` blocks of a page, each with the number of the line that opens it. */
export function listSnippets(page: string): { line: number; code: string }[] {
  const text = readFileSync(join(REPOSITORY, page), 'utf8')
  return [...text.matchAll(/^```ts\r?\n(.*?)^```/gms)].map(({ 1: code = '', index }) => ({
    line: text.slice(0, index).split('\n').length,
    code,
  }))
}

/** Each snippet of the manual as a module. Packages that the project lacks are declared, and so not checked. */
export function buildSnippetModules(isInstalled: (name: string) => boolean): Record<string, string> {
  const modules = PAGES.flatMap((page) =>
    listSnippets(page).map(({ line, code }) => ({ name: `${basename(page)}-${line}.ts`, code })),
  )
  const imports = modules.flatMap(({ code }) => [
    ...code.matchAll(/from '(?!node:|\.)((@[^/]+\/)?[^/']+)[^']*'/g),
  ])
  const missingModuleDeclarations = imports.flatMap(([clause, name = '']) =>
    isInstalled(name) ? [] : [clause.replace('from', 'declare module')],
  )
  return {
    ...Object.fromEntries(modules.map(({ name, code }) => [name, `${code}export {}\n`])),
    'given.d.ts': AMBIENT_DECLARATIONS + [...new Set(missingModuleDeclarations)].join('\n'),
  }
}
