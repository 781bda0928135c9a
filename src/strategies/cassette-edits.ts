import type { Entry, EntryOf } from '../cassette/schema.ts'
import { StringIndex } from '../cassette/spec-source/string-index.ts'
import { isAssertion, isSameRun } from './seek.ts'

/** An entry that a statement of the test asks for by its text: an agent call or a `toMatchScreen`. */
export type TestCall = EntryOf<'run' | 'screen'>

const BARE_RETURN = /\breturn\s*(?:[;}]|$)/m
const COMPUTED_PROMPT = /\bagent\s*\.(?:run|check|extract)\(\s*[^\s'"`]/
const COMPUTED_SCREEN_NAME = /\btoMatchScreen\(\s*[^\s'"`)]/
const UNNAMED_SCREEN = /\btoMatchScreen\(\s*\)/

export function isTestCall(entry: Entry): entry is TestCall {
  return entry.type === 'run' || isAssertion(entry)
}

/** The calls that a run has inserted into its stored cassette, and those that it has skipped. */
export class CassetteEdits {
  /** The calls inserted since the last stored one. Each may replace one of the stored calls that follow. */
  recentInsertions: TestCall[] = []
  readonly #insertions: TestCall[] = []
  readonly #deletions: TestCall[] = []

  addInsertion(call: TestCall): void {
    this.#insertions.push(call)
    this.recentInsertions.push(call)
  }

  /** Registers that a stored call was found, after `skippedEntries`. */
  addMatch(skippedEntries: Entry[] = []): void {
    this.#deletions.push(...skippedEntries.filter(isTestCall))
    this.recentInsertions = []
  }

  /** A stored call that is skipped, or among `unusedEntries`, and that was recorded again at another position. */
  findRerecordedCall(unusedEntries: Entry[] = []): TestCall | undefined {
    return [...this.#deletions, ...unusedEntries.filter(isTestCall)].find((stored) =>
      this.#insertions.some((inserted) => isSameCall(stored, inserted)),
    )
  }

  /**
   * The first call among `unusedEntries`, the end of the stored cassette, that the test may still contain. An early
   * return and a deleted statement look the same at run time, so `testSource` decides.
   */
  findUnreachedCall(unusedEntries: Entry[], testSource: string): TestCall | undefined {
    const strings = new StringIndex(testSource)
    const replacementTypes = this.recentInsertions.map(({ type }) => type)
    return unusedEntries.filter(isTestCall).find((call) => {
      const text = call.type === 'run' ? call.prompt.task : call.name
      const isSpelled = text === undefined ? UNNAMED_SCREEN.test(testSource) : strings.countLiterals(text) > 0
      const replacementIndex = replacementTypes.indexOf(call.type)
      if (replacementIndex >= 0) {
        replacementTypes.splice(replacementIndex, 1)
        return isSpelled && BARE_RETURN.test(testSource)
      }
      const computedText = call.type === 'run' ? COMPUTED_PROMPT : COMPUTED_SCREEN_NAME
      return isSpelled || computedText.test(testSource) || (text !== undefined && strings.canProduce(text))
    })
  }
}

function isSameCall(a: TestCall, b: TestCall): boolean {
  if (a.type === 'run') return b.type === 'run' && isSameRun(a, b)
  return b.type === 'screen' && a.name === b.name
}
