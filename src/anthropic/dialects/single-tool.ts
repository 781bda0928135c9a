import { parseAction } from '../../core/action.ts'
import { ToolError } from '../../core/errors.ts'
import { isObject, type JsonObject } from '../../core/json.ts'
import { COMPUTER, isPlainComputerCall, type Dialect } from './dialect.ts'

/**
 * The versions before the toolset: one tool, with the action named in its input. Each has a subset of the
 * toolset's actions, under the same names and with the same fields, so one parser serves them all.
 */
export function createSingleToolDialect(type: string, beta: string, settings: JsonObject = {}): Dialect {
  return {
    betas: [beta],
    definition: ({ width, height }) => ({
      type,
      name: COMPUTER,
      display_width_px: width,
      display_height_px: height,
      ...settings,
    }),
    owns: isPlainComputerCall,
    parse({ input }) {
      if (isObject(input) && typeof input.action === 'string') return parseAction(input.action, input)
      throw new ToolError(
        'The input needs an "action", such as "screenshot" or "left_click". Nothing was done.',
      )
    },
    resultFields: () => ({}),
  }
}
