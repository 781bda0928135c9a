import { useLayoutEffect, useRef } from 'preact/hooks'
import { getTargets, type Call } from '../../../core/call.ts'
import type { ScreenImage } from '../model/screen-image.ts'
import { useRenderedImages } from './render.ts'
import { Screen } from './screen.tsx'

/** A screen that is never downscaled, in a scroll container that starts centred on the target of `call`. */
export function TargetScreen({ screenImage, call }: { screenImage: ScreenImage; call?: Call }) {
  const containerRef = useRef<HTMLDivElement>(null)
  const [rendered] = useRenderedImages(screenImage)
  const { width, height = 0 } = rendered?.canvas ?? {}

  useLayoutEffect(() => {
    if (width === undefined) return
    const container = containerRef.current!
    const { x, y } = (call && getTargets(call)[0]) ?? { x: width / 2, y: height / 2 }
    container.scrollTo(x - container.clientWidth / 2, y - container.clientHeight / 2)
  }, [width, height])

  return (
    <div
      ref={containerRef}
      class="actual-size"
      tabIndex={0}
      role="group"
      aria-label="The screen at its actual size"
    >
      <div style={{ width: width && `${width}px` }}>
        <Screen rendered={rendered} label="The screen" annotations={{ calls: call && [call] }} />
      </div>
    </div>
  )
}
