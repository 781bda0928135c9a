import { closeSync, existsSync, openSync, readSync, realpathSync, statSync } from 'node:fs'
import path from 'node:path'

/** WebKitGTK's GPU rasterizer antialiases differently between runs. Other toolkits ignore this variable. */
const WEBKIT_VARIABLES = { WEBKIT_SKIA_ENABLE_CPU_RENDERING: '1' }

/** With partial raster, antialiased pixels depend on which regions were invalidated together. */
const RASTER_FLAGS = ['--disable-partial-raster', '--disable-gpu']

/** These suppress a browser's first-run dialog, its warning bars, and UI that depends on downloaded components. */
const BROWSER_FLAGS = [
  '--no-first-run',
  '--no-default-browser-check',
  '--test-type',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
]

export type ChromiumRuntime = 'browser' | 'electron'

/** The variables that pin the renderers. With `disableSandbox`, Electron also starts as root behind any wrapper. */
export function getRendererVariables(disableSandbox: boolean): Record<string, string> {
  return { ...WEBKIT_VARIABLES, ...(disableSandbox && { ELECTRON_DISABLE_SANDBOX: '1' }) }
}

/** Adds the flags for `runtime` after the caller's own options, so that positional arguments keep their indices. */
export function addChromiumFlags(
  args: string[],
  runtime: ChromiumRuntime,
  disableSandbox: boolean,
): string[] {
  const browserFlags = [...BROWSER_FLAGS, ...(disableSandbox ? ['--no-sandbox'] : [])]
  const flags = [...RASTER_FLAGS, ...(runtime === 'browser' ? browserFlags : [])]
  const index = args.includes('--') ? args.indexOf('--') : args.length
  return args.toSpliced(index, 0, ...flags.filter((flag) => !args.includes(flag)))
}

/** Identifies a Chromium-based `program` by the resource files that every such build installs beside its binary. */
export function detectChromiumRuntime(program: string): ChromiumRuntime | undefined {
  const installation = listInstallationCandidates(realpathSync(program)).find((directory) =>
    ['resources.pak', 'icudtl.dat'].every((name) => existsSync(path.join(directory, name))),
  )
  if (!installation) return undefined
  const isElectron = ['app.asar', 'default_app.asar', 'app'].some((name) =>
    existsSync(path.join(installation, 'resources', name)),
  )
  return isElectron ? 'electron' : 'browser'
}

/** The directories that may hold the binary: that of `program`, or those that packaged launcher scripts use. */
function listInstallationCandidates(program: string): string[] {
  const { dir: directory, base: name } = path.parse(program)
  if (readFileHeader(program, 2) !== '#!') return [directory]
  const relativePaths = ['.', '..', 'dist', `../lib/${name}`, `../lib64/${name}`, `../share/${name}`]
  return relativePaths.map((relativePath) => path.join(directory, relativePath))
}

/** The first `byteCount` bytes of `file` as text, or '' if it is not a readable regular file. */
export function readFileHeader(file: string, byteCount: number): string {
  try {
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return ''
    const descriptor = openSync(file, 'r')
    const header = Buffer.alloc(byteCount)
    try {
      return header.toString('latin1', 0, readSync(descriptor, header))
    } finally {
      closeSync(descriptor)
    }
  } catch {
    return ''
  }
}
