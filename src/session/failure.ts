import { mkdir, writeFile } from 'node:fs/promises'
import { existsSync, readdirSync } from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { readCassette } from '../cassette/cassette.ts'
import { toRelativePath } from '../cassette/paths.ts'
import type { Divergence } from '../core/divergence.ts'
import { CuaError } from '../core/errors.ts'
import type { Frame } from '../core/frame.ts'
import { isSameSize } from '../core/geometry.ts'
import { rgbaToPng, toPng } from '../core/image.ts'
import type { DesktopInfo } from '../core/machine.ts'
import { escapeControls, quoteText, quoteShellArg } from '../core/text.ts'
import { renderDiffImage, type Expectation } from '../vision/compare.ts'
import { formatDriveCommand, formatRunCommand, NO_AGENT_COST } from '../reporters/commands.ts'
import type { MissingCassetteCaller } from '../strategies/create-strategy.ts'
import type { Identity } from './host.ts'
import { createOutputDirectory, getOutputPaths } from './output.ts'

/** A replay diverged from its cassette. */
export class ReplayDivergenceError extends CuaError {
  override name = 'ReplayDivergenceError'
  readonly #divergence: Divergence

  constructor(message: string, divergence: Divergence) {
    super(message)
    this.#divergence = divergence
  }

  /** Returns the structured divergence. It is a method because Vitest prints an error's fields. */
  details(): Divergence {
    return this.#divergence
  }
}

/** Claude rejected a claim or gave up on a task. It fails the test unless the test catches it. */
export class VerdictError extends CuaError {
  override name = 'VerdictError'
}

/** A text locator or `toHaveText` timed out. Like any failed assertion, the test may catch it. */
export class TextMatchError extends CuaError {
  override name = 'TextMatchError'
}

const PACKAGE_DIRECTORY = path.dirname(path.dirname(fileURLToPath(import.meta.url)))

/** Replaces the stack of `error` with the frames of `callSite` that are outside this package. */
export function setCallSiteStack(error: Error, callSite: Error): void {
  const packagePrefixes = [PACKAGE_DIRECTORY, encodeURI(PACKAGE_DIRECTORY)].map(
    (directory) => `${directory}/`,
  )
  const frames = (callSite.stack ?? '')
    .split('\n')
    .filter((line) => /^\s+at /.test(line) && !packagePrefixes.some((directory) => line.includes(directory)))
  error.stack = [`${error.name}: ${error.message}`, ...frames].join('\n')
}

/** Lists the differences between the `recorded` desktop and the `live` one. */
export function describeEnvironmentChanges(recorded: DesktopInfo, live: DesktopInfo | undefined): string[] {
  if (!live || recorded.kind === 'none') return []
  const aspects: [string, (info: DesktopInfo) => string][] = [
    ['the screen', ({ width, height }) => `${width}x${height}`],
    ['the desktop', ({ kind }) => (kind === 'display' ? 'an existing display' : kind)],
    ['the system', ({ system }) => system],
    ['the set of fonts', ({ fonts }) => fonts.join(', ') || 'unknown'],
    ['bubblewrap, which pins the user and the home,', ({ confined }) => (confined ? 'in use' : 'not in use')],
  ]
  return aspects.flatMap(([name, getValue]) =>
    getValue(recorded) === getValue(live)
      ? []
      : [`${name} was ${getValue(recorded)}, and is now ${getValue(live)}`],
  )
}

/**
 * Writes the actual, expected and diff PNG files. Returns the path of the actual one, or undefined if writing
 * fails.
 */
export async function writeEvidence(
  root: string,
  name: string,
  actual: Frame,
  expected?: Expectation,
): Promise<string | undefined> {
  const pathPrefix = path.join(getOutputPaths(root).evidence, name)
  const images = { actual: toPng(actual) }
  if (expected && isSameSize(actual, expected.frame)) {
    Object.assign(images, {
      expected: toPng(expected.frame),
      diff: rgbaToPng(renderDiffImage(actual, expected), actual),
    })
  }
  try {
    const files = await Promise.all(
      Object.entries(images).map(async ([kind, png]) => [`${pathPrefix}-${kind}.png`, await png] as const),
    )
    createOutputDirectory(root)
    await mkdir(path.dirname(pathPrefix), { recursive: true })
    for (const [file, png] of files) await writeFile(file, png)
    return toRelativePath(root, `${pathPrefix}-actual.png`)
  } catch {
    return undefined
  }
}

/**
 * A cassette that none of `specTests` owns may belong to this test under a former name, so the error suggests it.
 */
export function createMissingCassetteError(
  root: string,
  identity: Identity,
  directory: string,
  specTests: Identity[],
  caller: MissingCassetteCaller,
): CuaError {
  const parentDirectory = path.dirname(directory)
  const ownedNames = new Set(specTests.map((other) => path.basename(other.directory)))
  const names = new Set(specTests.map((other) => other.name))
  const orphanNames = (existsSync(parentDirectory) ? readdirSync(parentDirectory) : []).filter(
    (name) => !ownedNames.has(name.split('.')[0]!),
  )
  const suggestions = orphanNames.slice(0, 20).flatMap((name) => {
    try {
      const recordedName = readCassette(path.join(parentDirectory, name)).data.test.join(' > ')
      const movePaths = [path.join(parentDirectory, name), directory].map((movePath) =>
        quoteShellArg(toRelativePath(root, movePath)),
      )
      return names.has(recordedName)
        ? []
        : [`  If it was ${quoteText(recordedName)}, keep that cassette:  mv ${movePaths.join(' ')}`]
    } catch {
      return []
    }
  })
  const lines = [
    `${quoteText(identity.name, 200)} has no cassette yet, at ${toRelativePath(root, directory)}.`,
    `  Record it:  ${formatRunCommand('--record', identity)}  (${caller === 'screen' ? NO_AGENT_COST : 'calls Claude, billed'})`,
    ...(caller === 'agent'
      ? [
          `  Or with no API key, by your coding agent:  ${formatDriveCommand(identity)}`,
          `  Or with no API key, by hand:  ${formatRunCommand('--record --manual', identity)}`,
        ]
      : []),
    ...suggestions.slice(0, 3),
  ]
  return new CuaError(escapeControls(lines.join('\n')))
}
