import { inspect, types } from 'node:util'
import { CuaError } from '../core/errors.ts'
import { toRect } from '../core/geometry.ts'
import { isObject } from '../core/json.ts'
import { redact } from '../core/secret.ts'
import { escapeControls, truncateText } from '../core/text.ts'
import type { IgnoreTarget } from '../core/text-rule.ts'

export const IGNORE_TARGET_SYNTAX = '{ x, y, width, height } in whole pixels, or { text: RegExp }'

export function isIgnoreTarget(value: unknown): value is IgnoreTarget {
  if (!isObject(value)) return false
  if ('text' in value) return Object.keys(value).length === 1 && types.isRegExp(value.text)
  const { x, y, width, height } = value
  const isInteger = (number: unknown, min: number) => Number.isInteger(number) && Number(number) >= min
  return (
    Object.keys(value).length === 4 &&
    isInteger(x, 0) &&
    isInteger(y, 0) &&
    isInteger(width, 1) &&
    isInteger(height, 1)
  )
}

export function formatIgnoreTarget(value: unknown): string {
  return escapeControls(truncateText(redact(inspect(value, { breakLength: Infinity })), 200))
}

/** Validates the argument of `desktop.ignore`, and returns a copy that the caller cannot change. */
export function parseIgnoreTarget(value: unknown): IgnoreTarget {
  if (!isIgnoreTarget(value))
    throw new CuaError(`desktop.ignore takes ${IGNORE_TARGET_SYNTAX}, and got ${formatIgnoreTarget(value)}.`)
  return 'text' in value ? { text: new RegExp(value.text) } : toRect(value)
}
