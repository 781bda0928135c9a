import { readCassette, type Cassette } from '../cassette/cassette.ts'
import { readConflictSides } from '../cassette/merge-conflict.ts'
import { MergeConflictError } from '../cassette/parse.ts'
import { StringIndex } from '../cassette/spec-source/string-index.ts'
import type { StrategyContext } from './strategy.ts'

/**
 * Reads the cassette in `directory`. If it has a merge conflict, returns the side whose tasks best match the test's
 * source, or ours if they match equally.
 */
export function readCassetteOrConflictSide(directory: string, context: StrategyContext): Cassette {
  try {
    return readCassette(directory)
  } catch (error) {
    if (!(error instanceof MergeConflictError)) throw error
    const strings = new StringIndex(context.readTestSource())
    const scoreTasks = ({ data }: Cassette) =>
      data.entries
        .filter((entry) => entry.type === 'run')
        .reduce(
          (score, { prompt }) =>
            score + (strings.canProduce(prompt.task) || strings.countLiterals(prompt.task) > 0 ? 1 : -1),
          0,
        )
    const [side] = readConflictSides(directory).toSorted((a, b) => scoreTasks(b) - scoreTasks(a))
    if (!side) throw error
    context.printNotice(`resolving a merge conflict in the cassette with the actions of "${side.sideName}"`)
    return side
  }
}
