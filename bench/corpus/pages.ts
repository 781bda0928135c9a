import { key, createTurns, type Flow } from './flow.ts'

const BATCH_SIZE = 25

/** A flow of `steps` steps in which each key shows a new page. */
function createPagesFlow(kind: 'counter' | 'text', steps: number): Flow {
  const batch = Array.from({ length: BATCH_SIZE - 1 }, () => key('n'))
  return {
    name: `${kind} ${steps}`,
    command: ['wish', 'APPS/pages.tcl', kind],
    ...(kind === 'text' && { screen: { width: 1920, height: 1080 } }),
    turns: createTurns(...Array.from({ length: steps / BATCH_SIZE }, () => batch)),
    saved: {},
  }
}

export const COUNTER = createPagesFlow('counter', 50)
export const SHORT_TEXT = createPagesFlow('text', 100)
export const LONG_TEXT = createPagesFlow('text', 500)
