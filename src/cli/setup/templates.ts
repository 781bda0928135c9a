export const CONFIG = `import { defineConfig } from 'vitest/config'
import { cua } from 'vitest-cua/plugin'

export default defineConfig({ plugins: [cua()] })
`

export const FIRST_TEST = `import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect } from 'vitest'
import { cuaTest } from 'vitest-cua'

// Put your own app in the place of mousepad (sudo apt-get install mousepad).
cuaTest('saves a note', async ({ desktop, agent }) => {
  const note = join(desktop.home, 'note.txt')
  await desktop.launch('mousepad', [note])

  await agent.run('Write "Buy milk" in the note, and save it')

  expect(await readFile(note, 'utf8')).toContain('Buy milk')
})
`

export const GITIGNORE = ['.cua/']

export const GITATTRIBUTES = ['**/__cassettes__/**/*.json text eol=lf', '**/__cassettes__/**/*.webp binary']

/**
 * Vitest rejects unknown flags before it loads plugins, so npm must preload this code. It runs in every Node process
 * that npm starts, and requires the package only if one of its flags is present, so `npm ci --omit=dev` and
 * uninstalling still work. It must contain no space, `;`, `#`, `?` or double quote.
 */
const PRELOAD = [
  '/vitest(.mjs)*$/.test(process.argv[1])',
  'process.argv.some(a=>/^--(record|accept|heal|calibrate|drift|recheck|manual|model|live|vnc|pause-at)/.test(a))',
  "process.getBuiltinModule('module').createRequire(process.cwd()+'/')('vitest-cua/preload')",
].join('&&')

export function buildNpmrcLines(npmVersion: string): string[] {
  const [major = 0, minor = 0] = npmVersion.split('.').map(Number)
  // An older npm lacks the `?`. It leaves an unset variable's name in place, which Node then ignores.
  const optional = major > 11 || (major === 11 && minor >= 6) ? '?' : ''
  return [
    '# Lets `npx vitest` take the flags of vitest-cua, such as --record.',
    `node-options=--import=data:text/javascript,${PRELOAD} \${NODE_OPTIONS${optional}}`,
  ]
}
