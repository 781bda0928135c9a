import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { listDesktopDirectories, waitForCleanup, createMarkedPath, listMarkedProcesses } from './processes.ts'
import type { Project, Running } from './project.ts'

export const INTERRUPTIONS = [
  'SIGKILL of Vitest',
  'SIGKILL of the worker',
  'Ctrl-C',
  'a test timeout',
] as const

export interface InterruptResult {
  /** Whether the run was still in progress at the interruption. */
  wasRunning: boolean
  /** The time from the interruption to the exit of the run. */
  exitDelayMs: number
  output: string
  code: number | null
  leaks: string[]
}

/** Records the `faults` fixture project, and interrupts it when `trigger` resolves or after `trigger` ms. */
export async function interruptRecording(
  project: Project,
  env: Record<string, string>,
  interruption: (typeof INTERRUPTIONS)[number],
  trigger: number | ((running: Running) => Promise<unknown>),
): Promise<InterruptResult> {
  const marker = `/mark-${randomUUID()}`
  const timeout =
    interruption === 'a test timeout' && typeof trigger === 'number'
      ? { TIMEOUT: String(Math.ceil(trigger)) }
      : {}
  const running = project.start(['run', '--record'], {
    env: { ...env, ...timeout, PATH: createMarkedPath(marker) },
  })
  const directories = new Set<string>()
  const pollTimer = setInterval(
    () => listDesktopDirectories(marker).forEach((directory) => directories.add(directory)),
    100,
  )
  const triggered = typeof trigger === 'number' ? sleep(trigger) : trigger(running)
  const wasRunning = await Promise.race([triggered.then(() => true), running.finished.then(() => false)])
  const interruptedAt = performance.now()
  const vitestProcesses = listMarkedProcesses(marker).filter(({ environment }) =>
    environment.some((line) => line.startsWith('ANTHROPIC_BASE_URL=')),
  )
  const workers = vitestProcesses.filter(({ command }) => command.includes('workers/forks'))
  if (interruption === 'SIGKILL of Vitest') running.child.kill('SIGKILL')
  if (interruption === 'SIGKILL of the worker') for (const { pid } of workers) sendSignal(pid, 'SIGKILL')
  // A terminal signals Vitest and its workers alike.
  if (interruption === 'Ctrl-C') for (const { pid } of vitestProcesses) sendSignal(pid, 'SIGINT')
  const { output, code } = await running.finished
  const exitDelayMs = performance.now() - interruptedAt
  clearInterval(pollTimer)
  return { wasRunning, exitDelayMs, output, code, leaks: await waitForCleanup(marker, [...directories]) }
}

function sendSignal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name)
  } catch {
    // The process has already exited.
  }
}
