import type { Size } from '../../core/geometry.ts'
import { isObject } from '../../core/json.ts'
import type { TaskDescription } from '../../core/step-source.ts'
import type { AgentJob } from '../claude/job.ts'

export function describeTask({ run, session, tools }: AgentJob, size: Size): TaskDescription {
  const { kind, prompt, values = {} } = run
  const placeholders = Object.keys(isObject(prompt.vars) ? prompt.vars : {}).map((name) => [
    name,
    Object.hasOwn(values, name) ? values[name] : null,
  ])
  return {
    test: session.identity.name,
    file: session.identity.file,
    kind,
    task: prompt.task,
    instructions: typeof prompt.system === 'string' ? prompt.system : undefined,
    placeholders: placeholders.length > 0 ? Object.fromEntries(placeholders) : undefined,
    schema: prompt.schema,
    tools: tools.length > 0 ? tools.map(({ definition }) => definition) : undefined,
    size,
  }
}
