import type { Rect } from './geometry.ts'

export type ChangeKind =
  | 'text-changed'
  | 'text-added'
  | 'text-removed'
  | 'moved'
  | 'restyled'
  | 'pixels-changed'
  | 'actions-changed'
  | 'result-changed'
  | 'mask-added'
  | 'mask-removed'
  | 'alternate-added'
  | 'settings-changed'
  | 'cassette-added'
  | 'cassette-removed'
  | 'uncompared'

/** A cropped screen before and after a change. `areas` are relative to the crop. */
export interface CloseUp {
  /** Names of WebP images of one size. */
  oldImage?: string
  newImage?: string
  width: number
  height: number
  areas: Rect[]
}

/** One change, with all its occurrences across screens and tests. */
export interface DistinctChange {
  /** Derived from the content of the change, so it is equal in every run and on every machine. */
  id: string
  kind: ChangeKind
  /** One line, such as `"$234.00" became "$237.00"`. */
  description: string
  oldText?: string
  newText?: string
  /** The full names of the affected tests. */
  tests: string[]
  /** The directories of their cassettes, in the same order. */
  cassettes: string[]
  screenCount: number
  closeUp?: CloseUp
  /** For a failed run, the command that accepts the change. */
  command?: string
}
