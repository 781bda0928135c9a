import { Script, createContext, type Context } from 'node:vm'
import { CuaError } from './errors.ts'
import { escapeControls, truncateText } from './text.ts'
import type { TextPattern } from './timeline.ts'

/** A pattern can come from a cassette, which is untrusted, and can backtrack exponentially. */
const MATCH_TIMEOUT_MS = 3000

let matcher: { script: Script; context: Context } | undefined

export const compilePattern = ({ source, flags }: TextPattern): RegExp => new RegExp(source, flags)

export function isValidPattern(pattern: TextPattern): boolean {
  try {
    compilePattern(pattern)
    return true
  } catch {
    return false
  }
}

/** Returns the `[start, end)` offsets of each non-empty match in `text`. Throws after `MATCH_TIMEOUT_MS`. */
export function findPatternRanges(text: string, pattern: RegExp): [start: number, end: number][] {
  const expression = new RegExp(pattern.source, `${pattern.flags.replaceAll(/[gy]/g, '')}g`)
  matcher ??= { script: new Script('run()'), context: createContext() }
  let matches: RegExpExecArray[] = []
  matcher.context.run = () => (matches = [...text.matchAll(expression)])
  try {
    matcher.script.runInContext(matcher.context, { timeout: MATCH_TIMEOUT_MS })
  } catch (cause) {
    const message = `The text pattern ${truncateText(String(pattern), 100)} did not finish matching a line of ${text.length} characters within ${MATCH_TIMEOUT_MS} ms. Remove its nested quantifiers.`
    throw new CuaError(escapeControls(message), { cause })
  }
  return matches.flatMap(({ 0: match, index }) => (match.trim() ? [[index, index + match.length]] : []))
}
