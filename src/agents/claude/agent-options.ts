import { CuaError } from '../../core/errors.ts'
import type { Rect } from '../../core/geometry.ts'
import { Secret } from '../../core/secret.ts'
import { escapeControls } from '../../core/text.ts'
import type { AgentOptions, RunOptions } from '../../session/options.ts'

const TASK_ONLY_OPTIONS = ['toolVersion', 'tools', 'share', 'commandTimeout', 'approve', 'normalize'] as const

/** The options of `agent.check` and `agent.extract`, which perform no actions. */
export interface QuestionOptions extends Omit<AgentOptions, (typeof TASK_ONLY_OPTIONS)[number]> {
  /** The values of the `{{name}}` placeholders. A different value in replay is a different question. */
  vars?: Record<string, string | number>
  /** The only area that Claude sees and that replay compares, so a change elsewhere keeps the answer valid. */
  region?: Rect
}

/** Throws if `options`, as passed to this call, has an option that the call would ignore under `settings`. */
export function rejectIneffectiveOptions(
  method: 'run' | 'check' | 'extract',
  options: RunOptions & Pick<QuestionOptions, 'region'>,
  settings: Pick<RunOptions, 'tools'>,
): void {
  const rejectOption = (name: keyof typeof options, reason: string) => {
    if (options[name] !== undefined)
      throw new CuaError(`The option "${name}" has no effect on agent.${method}: ${reason}. Remove it.`)
  }
  if (method === 'run') {
    rejectOption('region', 'a task acts on the whole screen')
    const { tools = [] } = settings
    if (tools.length === 0) rejectOption('normalize', 'it applies to the results of "tools", which is empty')
    if (tools.includes('bash')) return
    rejectOption('commandTimeout', `"tools" does not include 'bash'`)
    if (!tools.includes('editor')) rejectOption('share', `"tools" includes neither 'bash' nor 'editor'`)
    return
  }
  for (const name of TASK_ONLY_OPTIONS) rejectOption(name, 'it only reads the screen, and calls no tools')
  const [secretName] = Object.entries(options.vars ?? {}).find(([, value]) => value instanceof Secret) ?? []
  if (secretName !== undefined)
    throw new CuaError(
      escapeControls(
        `agent.${method} cannot take a secret for {{${secretName}}}, because Claude never sees a secret's value. Ask about its effect on the screen.`,
      ),
    )
}
