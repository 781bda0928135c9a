import { EDITOR_DEFINITION, type Tool } from '../../core/tool.ts'
import { createTool, type ToolSpec, type UserTool } from '../../executor/tools/index.ts'
import type { Settings } from '../../session/options.ts'
import type { Session } from '../../session/session.ts'
import { loadOption } from '../../session/user-modules.ts'

export type ToolSession = Pick<Session, 'context' | 'desktop' | 'host' | 'recorded'>

export interface OpenTools {
  specs: ToolSpec[]
  tools: Tool[]
  close(): Promise<unknown>
}

/** Opens the tools in `settings.tools`. If one fails to open, the others are closed. */
export async function openTools(session: ToolSession, settings: Settings): Promise<OpenTools> {
  const specs: ToolSpec[] = []
  for (const tool of settings.tools ?? []) {
    if (tool === 'bash' || tool === 'editor') specs.push(tool === 'bash' ? 'bash' : 'editor')
    else specs.push(...[await loadOption<UserTool | UserTool[]>('tools', tool, session.host)].flat())
  }
  const tools: Tool[] = []
  await using openedTools = new AsyncDisposableStack()
  for (const spec of specs)
    tools.push(openedTools.adopt(await openTool(session, spec, settings), (tool) => tool.close?.()))
  const ownedTools = openedTools.move()
  return { specs, tools, close: () => ownedTools.disposeAsync() }
}

async function openTool(
  { desktop, context, recorded }: ToolSession,
  spec: ToolSpec,
  settings: Settings,
): Promise<Tool> {
  // Tools never run on a recorded desktop, so only their names are needed.
  if (recorded && typeof spec === 'string') {
    const name = spec === 'editor' ? EDITOR_DEFINITION.name : spec
    return { name: spec, definition: { name }, run: async () => '' }
  }
  const { share = [], unconfined = false, commandTimeout: timeout } = settings
  return createTool(spec, {
    home: desktop?.machine.home ?? '',
    root: context.projectRoot,
    share,
    unconfined,
    timeout,
  })
}
