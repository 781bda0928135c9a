export interface Usage {
  input: number
  output: number
  cacheWrite: number
  cacheRead: number
}

export const NO_USAGE: Usage = { input: 0, output: 0, cacheWrite: 0, cacheRead: 0 }

/** Tokens with what they cost, in USD. */
export interface Spend {
  usage: Usage
  cost: number
}

export function sumSpend(spends: Iterable<Spend>): Spend {
  const total = { usage: { ...NO_USAGE }, cost: 0 }
  for (const { usage, cost } of spends) {
    total.usage.input += usage.input
    total.usage.output += usage.output
    total.usage.cacheWrite += usage.cacheWrite
    total.usage.cacheRead += usage.cacheRead
    total.cost += cost
  }
  return total
}

export function countTokens({ input, output, cacheWrite, cacheRead }: Usage): number {
  return input + output + cacheWrite + cacheRead
}

/** The counts in a reply's `usage` field. */
export function getUsage(reply: Record<string, unknown>): Usage {
  const getTokenCount = (field: string): number => {
    const value: unknown = Reflect.get(Object(reply.usage), field)
    return typeof value === 'number' ? value : 0
  }
  return {
    input: getTokenCount('input_tokens'),
    output: getTokenCount('output_tokens'),
    cacheWrite: getTokenCount('cache_creation_input_tokens'),
    cacheRead: getTokenCount('cache_read_input_tokens'),
  }
}
