import type { RunnerTask, RunnerTestFile } from 'vitest'

const idsByFile = new WeakMap<RunnerTestFile, Map<string, string>>()

/** An id for `task` that is derived from names. Vitest's own id is positional, so it changes when a test is inserted. */
export function getStableTaskId(task: RunnerTask): string {
  return idsByFile.getOrInsertComputed(task.file, computeTaskIds).get(task.id) ?? task.id
}

function computeTaskIds(file: RunnerTestFile): Map<string, string> {
  const ids = new Map<string, string>()
  const occurrences = new Map<string, number>()
  const visitTask = (task: RunnerTask, names: string[]): void => {
    const key = JSON.stringify([task.type, ...names])
    const occurrence = occurrences.get(key) ?? 0
    occurrences.set(key, occurrence + 1)
    ids.set(task.id, `${key}${occurrence}`)
    if (task.type === 'suite') for (const child of task.tasks) visitTask(child, [...names, child.name])
  }
  visitTask(file, [file.projectName ?? '', file.name])
  return ids
}
