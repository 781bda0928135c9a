import { existsSync, readFileSync } from 'node:fs'
import { CuaError, getErrorMessage } from '../../core/errors.ts'
import { isObject, type JsonObject } from '../../core/json.ts'
import { readText } from '../files.ts'
import type { Change } from './changes.ts'

const MANIFEST_FILE = 'package.json'
const NPM_PLACEHOLDER = 'echo "Error: no test specified" && exit 1'

export function readManifest(): JsonObject {
  if (!existsSync(MANIFEST_FILE)) {
    throw new CuaError(
      "There is no package.json here. Go to your project's directory, or start one: npm init --yes",
    )
  }
  try {
    const manifest: unknown = JSON.parse(readText(MANIFEST_FILE))
    if (isObject(manifest)) return manifest
    throw new Error('the top-level value is not an object')
  } catch (error) {
    throw new CuaError(`Can't read package.json: ${getErrorMessage(error)}. Fix it, and run this again.`)
  }
}

/** Adds the missing scripts, preserving the file's indentation, line endings and surrounding whitespace. */
export function addScripts(manifest: JsonObject, requiredScripts: Record<string, string>): Change[] {
  const scripts = isObject(manifest.scripts) ? manifest.scripts : {}
  const addedScripts = Object.entries(requiredScripts).filter(
    ([name]) => (scripts[name] ?? NPM_PLACEHOLDER) === NPM_PLACEHOLDER,
  )
  if (addedScripts.length === 0) return []
  const originalText = readFileSync(MANIFEST_FILE, 'utf8')
  const indent = /^[ \t]+(?=")/m.exec(originalText)?.[0] ?? '  '
  const json = JSON.stringify(
    { ...manifest, scripts: { ...scripts, ...Object.fromEntries(addedScripts) } },
    undefined,
    indent,
  )
  const text = originalText.replace(/\{.*\}/s, () =>
    originalText.includes('\r\n') ? json.replaceAll('\n', '\r\n') : json,
  )
  return [
    { file: MANIFEST_FILE, text, description: `scripts: ${addedScripts.map(([name]) => name).join(', ')}` },
  ]
}
