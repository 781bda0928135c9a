import { appendFileSync, readFileSync } from 'node:fs'
import { CuaError, getErrorMessage } from '../core/errors.ts'
import { formatDollars } from '../core/text.ts'

/** In USD. */
export interface CostLimits {
  maxCost: number
  maxTotalCost: number
}

/** Enforces `maxCost` and `maxTotalCost`. The workers of one run append their costs to a shared ledger file. */
export class Budget {
  readonly #ledgerPath: string
  #testCost: number

  /** `initialCost` is the cost of earlier attempts at the same test. */
  constructor(ledgerPath: string, initialCost: number) {
    this.#ledgerPath = ledgerPath
    this.#testCost = initialCost
  }

  /** Throws if a limit has been reached, or if the cost of another request could not be written to the ledger. */
  assertAvailable({ maxCost, maxTotalCost }: CostLimits): void {
    if (this.#testCost >= maxCost) throw createLimitError('This test', this.#testCost, 'maxCost', maxCost)
    this.addCost(0)
    const lines = readFileSync(this.#ledgerPath, 'utf8').split('\n')
    const runCost = lines.reduce((sum, line) => sum + Number(line), 0)
    if (runCost >= maxTotalCost) throw createLimitError('This run', runCost, 'maxTotalCost', maxTotalCost)
  }

  addCost(cost: number): void {
    this.#testCost += cost
    try {
      appendFileSync(this.#ledgerPath, `${cost}\n`)
    } catch (error) {
      throw new CuaError(
        `Cannot write the cost ledger ${this.#ledgerPath}, so no more requests are sent: ${getErrorMessage(error)}\n` +
          'Free disk space or make the directory writable, then record again with --record=missing (billed).',
        { cause: error },
      )
    }
  }
}

function createLimitError(scope: string, cost: number, option: string, limit: number): CuaError {
  return new CuaError(
    `${scope} has spent ${formatDollars(cost)}, and ${option} is ${formatDollars(limit)}, so Claude is asked nothing more.\n` +
      `See what it did with \`npx vitest-cua report\`, then raise ${option} or split the task.`,
  )
}
