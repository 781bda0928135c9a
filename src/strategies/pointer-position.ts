import type { Entry } from '../cassette/schema.ts'
import { getTargets } from '../core/call.ts'
import type { Point } from '../core/geometry.ts'
import type { LiveDesktop } from '../executor/live-desktop.ts'

/** The position at which `entries` leave the pointer, if any of them moves it. */
function findLastPosition(entries: Entry[]): Point | undefined {
  return entries
    .flatMap((entry) => {
      if (entry.type === 'step') return entry.error ? [] : getTargets(entry.moved ?? entry.call)
      return entry.type === 'run' && entry.pointer ? [entry.pointer] : []
    })
    .at(-1)
}

function isButtonHeld(entries: Entry[]): boolean {
  const actionNames = entries.flatMap((entry) => (entry.type === 'step' ? [entry.call.input.action] : []))
  return actionNames.lastIndexOf('left_mouse_down') > actionNames.lastIndexOf('left_mouse_up')
}

/**
 * Returns the position at which `oldEntries` left the pointer, if `newEntries`, which replace them, have left it
 * elsewhere. The hover highlight in the frames that follow depends on that position.
 */
export async function findPointerCorrection(
  oldEntries: Entry[],
  newEntries: Entry[],
  { machine }: LiveDesktop,
): Promise<Point | undefined> {
  const [oldPosition, newPosition] = [findLastPosition(oldEntries), findLastPosition(newEntries)]
  if (!oldPosition || !newPosition || isSamePoint(oldPosition, newPosition)) return undefined
  // On another kind of desktop every input needs approval.
  if (machine.info.kind !== 'private' || isButtonHeld(newEntries)) return undefined
  // A direct step that has moved the pointer since did so in the old recording too.
  return isSamePoint(await machine.driver.getPointer(), newPosition) ? oldPosition : undefined
}

export async function movePointer(desktop: LiveDesktop | undefined, { x, y }: Point): Promise<void> {
  if (desktop?.machine.info.kind === 'private')
    await desktop.perform({ action: 'mouse_move', coordinate: [x, y] })
}

const isSamePoint = (a: Point, b: Point) => a.x === b.x && a.y === b.y
