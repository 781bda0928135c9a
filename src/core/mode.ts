import { CuaError } from './errors.ts'
import { quoteText } from './text.ts'

const MODES = ['replay', 'record', 'missing', 'accept', 'heal', 'calibrate', 'drift'] as const

export type Mode = (typeof MODES)[number]

/** Reads the value of `CUA_MODE`. */
export function parseMode(value: string | undefined): Mode {
  const mode = MODES.find((name) => name === (value || 'replay'))
  if (mode) return mode
  throw new CuaError(
    `CUA_MODE is ${quoteText(value ?? '')}. Set it to one of ${MODES.join(', ')}, or unset it to replay.`,
  )
}

export function isWritingMode(mode: Mode): boolean {
  return mode !== 'replay' && mode !== 'drift'
}
