import * as v from 'valibot'
import { CuaError, getErrorMessage } from '../core/errors.ts'
import { getArea, encloses, getBounds } from '../core/geometry.ts'
import { isObject } from '../core/json.ts'
import { LIMITS } from '../core/limits.ts'
import { escapeControls, truncateText } from '../core/text.ts'
import { migrateCassette } from './migrations.ts'
import { CassetteSchema, FORMAT, type CassetteData } from './schema.ts'
import { getStoredFrames, getPatches } from './timeline.ts'

const DEFAULT_REMEDY = 'Restore it from version control, or record the test again with --record (billed).'

/** A cassette file exists, but is invalid or unreadable. */
export class CassetteError extends CuaError {
  override name = 'CassetteError'

  constructor(file: string, problem: string, remedy = DEFAULT_REMEDY) {
    super(escapeControls(`${file} ${problem}.\n${remedy}`))
  }
}

export class MergeConflictError extends CassetteError {
  constructor(file: string) {
    const remedy =
      "Run the test with --accept, which takes one side's actions and refreshes the screens, or record it again with --record (billed)."
    super(file, 'has merge-conflict markers', remedy)
  }
}

/** Git LFS leaves a small text in place of a file that it has not fetched. */
export function rejectLfsPointer(file: string, bytes: Buffer): void {
  if (bytes.toString('latin1', 0, 64).includes('version https://git-lfs')) {
    throw new CassetteError(file, 'is a Git LFS pointer, not the file itself', 'Fetch it with: git lfs pull')
  }
}

/** Parses and fully validates a cassette file. It is untrusted input, since it arrives in pull requests. */
export function parseCassette(file: string, bytes: Buffer): CassetteData {
  rejectLfsPointer(file, bytes)
  const text = new TextDecoder().decode(bytes)
  if (text.trim() === '') throw new CassetteError(file, 'is empty')
  if (isTooDeep(text))
    throw new CassetteError(file, `nests deeper than the limit of ${LIMITS.nesting} levels`)
  const json = parseJson(file, text)
  if (isObject(json) && typeof json.format === 'number' && json.format > FORMAT) {
    const problem = `has format ${json.format}, which is newer than this vitest-cua reads (${FORMAT})`
    throw new CassetteError(file, problem, 'Upgrade with: npm install --save-dev vitest-cua@latest')
  }
  const parsed = v.safeParse(CassetteSchema, migrateCassette(json), { abortEarly: true })
  if (!parsed.success) {
    const [issue] = parsed.issues
    const summary =
      issue.type === 'max_value' || issue.type === 'max_length'
        ? 'is past a limit'
        : 'is not a valid cassette'
    throw new CassetteError(
      file,
      `${summary}, at ${v.getDotPath(issue) ?? 'its top'}: ${truncateText(issue.message, 200)}`,
    )
  }
  const screen = getBounds(parsed.output.desktop)
  for (const patches of getStoredFrames(parsed.output.entries).map(getPatches)) {
    if (!patches.every((patch) => encloses(screen, patch)))
      throw new CassetteError(file, 'has a patch outside its screen')
    if (patches.reduce((sum, patch) => sum + getArea(patch), 0) > LIMITS.layers * getArea(screen))
      throw new CassetteError(file, `is past a limit: a frame covers its screen over ${LIMITS.layers} times`)
  }
  return parsed.output
}

function parseJson(file: string, text: string): unknown {
  try {
    return JSON.parse(text)
  } catch (error) {
    if (/^(<{7}|={7}|>{7})/m.test(text)) throw new MergeConflictError(file)
    const position = Number(/at position (\d+)/.exec(getErrorMessage(error))?.[1])
    const isTruncated = /end of JSON/.test(getErrorMessage(error)) || position >= text.trimEnd().length
    throw new CassetteError(
      file,
      isTruncated ? 'is cut off before its end' : `is not valid JSON: ${getErrorMessage(error)}`,
    )
  }
}

/** Counted on the text, since the code that walks a parsed value would overflow its stack. */
function isTooDeep(text: string): boolean {
  let depth = 0
  let inString = false
  for (let index = 0; index < text.length && depth <= LIMITS.nesting; index++) {
    const character = text[index]
    if (character === '\\') index++
    else if (character === '"') inString = !inString
    else if (character === '\n') inString = false
    else if (!inString && (character === '{' || character === '[')) depth++
    else if (!inString && (character === '}' || character === ']')) depth--
  }
  return depth > LIMITS.nesting
}
