import { parseAction } from '../../core/action.ts'
import { ToolError } from '../../core/errors.ts'
import { COMPUTER, isPlainComputerCall, type Dialect } from './dialect.ts'

/** Each action is a tool of its own. The API is not told the size of the screen. */
export const toolset: Dialect = {
  betas: [],
  definition: () => ({ type: 'computer_toolset_20260801' }),
  owns: (block) => block.toolset_name === COMPUTER || isPlainComputerCall(block),
  parse(block) {
    if (block.toolset_name === COMPUTER) return parseAction(block.name, block.input)
    throw new ToolError(
      'There is no tool named "computer", so nothing was done. Call each action as a tool of its own, ' +
        'such as screenshot, left_click or type.',
    )
  },
  resultFields: ({ toolset_name }) => (toolset_name ? { toolset_name } : {}),
}
