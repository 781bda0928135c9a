import type { Tool } from '../../core/tool.ts'
import type { SandboxOptions } from './sandbox.ts'
import { createUserTool, type UserTool } from './user-tool.ts'

export type { UserTool }

export type ToolSpec = 'bash' | 'editor' | UserTool

export interface ToolOptions extends SandboxOptions {
  /** Milliseconds that one bash command may take. */
  timeout?: number
}

/** Makes a tool that a test has turned on. A test without bash or the editor loads neither. */
export async function createTool(spec: ToolSpec, options: ToolOptions): Promise<Tool> {
  if (spec !== 'bash' && spec !== 'editor') return createUserTool(spec)
  const sandbox = await (await import('./sandbox.ts')).openSandbox(spec, options)
  if (spec === 'editor') return (await import('./editor.ts')).createEditorTool(sandbox)
  return (await import('./bash.ts')).createBashTool(sandbox, options.timeout)
}
