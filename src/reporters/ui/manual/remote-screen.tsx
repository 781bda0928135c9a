import { useRef } from 'preact/hooks'
import type { Size } from '../../../core/geometry.ts'
import type { Coordinate, InputTranslator } from './input-translator.ts'

interface Props {
  imageUrl: string
  /** The coordinate space of actions. */
  size: Size
  translator: InputTranslator
}

/** The desktop of a task. It forwards presses, scrolling and keys, and ignores other pointer movement. */
export function RemoteScreen({ imageUrl, size, translator }: Props) {
  const pressPosition = useRef<Coordinate | undefined>(undefined)

  function getCoordinate({
    clientX,
    clientY,
    currentTarget,
  }: MouseEvent & { currentTarget: Element }): Coordinate {
    const { left, top, width, height } = currentTarget.querySelector('img')!.getBoundingClientRect()
    const scaleAxis = (fraction: number, length: number) =>
      Math.max(0, Math.min(length - 1, Math.floor(fraction * length)))
    return [scaleAxis((clientX - left) / width, size.width), scaleAxis((clientY - top) / height, size.height)]
  }

  return (
    <div
      class="remote-screen"
      role="application"
      aria-label="The desktop. Shift+Escape moves the keyboard focus out of it."
      tabIndex={0}
      onContextMenu={(event) => event.preventDefault()}
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId)
        pressPosition.current = getCoordinate(event)
      }}
      onPointerUp={(event) => {
        if (pressPosition.current) translator.addGesture(pressPosition.current, getCoordinate(event), event)
        pressPosition.current = undefined
      }}
      onWheel={(event) => {
        event.preventDefault()
        translator.addWheel(getCoordinate(event), event)
      }}
      onKeyDown={(event) => {
        // The report's shortcuts listen on the window.
        event.stopPropagation()
        if (event.key === 'Escape' && event.shiftKey) event.currentTarget.blur()
        else if (translator.addKey(event)) event.preventDefault()
      }}
    >
      <img src={imageUrl} alt="" draggable={false} />
    </div>
  )
}
