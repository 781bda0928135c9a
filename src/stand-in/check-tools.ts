import { CLICKS } from '../core/action.ts'
import { TOOLSET, type Model } from './models.ts'
import { rejectIf } from './http-error.ts'
import type { MessagesRequest, Tool } from './request.ts'

const TOOLSET_MEMBERS: string[] = [
  ...CLICKS,
  'screenshot',
  'zoom',
  'left_click_drag',
  'mouse_move',
  'left_mouse_down',
  'left_mouse_up',
  'scroll',
  'type',
  'key',
  'hold_key',
  'wait',
  'cursor_position',
]

const FIXED_NAMES: Record<string, string> = {
  computer_20251124: 'computer',
  computer_20250124: 'computer',
  bash_20250124: 'bash',
  text_editor_20250728: 'str_replace_based_edit_tool',
  text_editor_20250429: 'str_replace_based_edit_tool',
  text_editor_20250124: 'str_replace_editor',
}

const BETAS: Record<string, string> = {
  computer_20251124: 'computer-use-2025-11-24',
  computer_20250124: 'computer-use-2025-01-24',
}

export function checkTools(
  { tools = [], tool_choice: choice }: MessagesRequest,
  model: Model,
  betas: string[],
): void {
  const names = tools.map(({ type, name }) => (type === TOOLSET ? 'computer' : name))
  for (const [index, tool] of tools.entries()) {
    const path = `tools.${index}`
    const type = tool.type ?? 'custom'
    const isSupported = type.startsWith('computer_')
      ? model.computerToolVersions.includes(type)
      : !type.endsWith('_20241022')
    rejectIf(!isSupported, `${path}.type`, `this model does not take ${type}`)
    rejectIf(names.indexOf(names[index]) < index, path, `there is more than one tool named ${names[index]}`)
    if (type === TOOLSET) checkToolset(tool, path, betas)
    else checkTool(tool, path, betas)
  }
  if (choice?.type === 'tool') {
    const isDeclared = tools.some(({ name }) => name !== undefined && name === choice.name)
    rejectIf(
      !isDeclared,
      'tool_choice.name',
      'must name a declared tool, and neither a toolset nor its member',
    )
  }
  const isForced = choice?.type === 'any' || choice?.type === 'tool'
  rejectIf(isForced && !model.forcedToolChoice, 'tool_choice', 'this model cannot be forced to use a tool')
}

function checkTool(tool: Tool, path: string, betas: string[]): void {
  const type = tool.type ?? 'custom'
  const [name, beta] = [FIXED_NAMES[type], BETAS[type]]
  rejectIf(name && tool.name !== name, `${path}.name`, `must be "${name}"`)
  rejectIf(beta && !betas.includes(beta), `${path}.type`, `${type} needs the beta ${beta}`)
  rejectIf(beta && !(tool.display_width_px && tool.display_height_px), path, "the display's size is required")
  rejectIf(type === 'custom' && !(tool.name && tool.input_schema), path, 'name and input_schema are required')
}

function checkToolset(tool: Tool, path: string, betas: string[]): void {
  for (const [field, value] of Object.entries(tool)) {
    const isAllowed = ['type', 'configs', 'cache_control'].includes(field) || (field === 'strict' && !value)
    rejectIf(!isAllowed, `${path}.${field}`, 'the toolset takes no such field')
  }
  const configs = tool.configs ?? {}
  for (const member of Object.keys(configs)) {
    rejectIf(!TOOLSET_MEMBERS.includes(member), `${path}.configs.${member}`, 'the toolset has no such member')
  }
  const enabled = TOOLSET_MEMBERS.filter((member) => configs[member]?.enabled !== false)
  const deferred = new Set(enabled.map((member) => configs[member]?.defer_loading ?? false))
  rejectIf(enabled.length === 0, `${path}.configs`, 'at least one member must be enabled')
  rejectIf(deferred.size > 1, `${path}.configs`, 'defer_loading must be the same for all members')
  const streamingBeta = 'fine-grained-tool-streaming-2025-05-14'
  rejectIf(betas.includes(streamingBeta), path, `the toolset cannot be used with the beta ${streamingBeta}`)
}
