import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks'
import { getTargets, type Call } from '../../../core/call.ts'
import type { ScreenImage } from '../model/screen-image.ts'
import { useRenderedImages } from './render.ts'

const SIZE = { width: 256, height: 160 }

/** Renders `screenImage` only while the thumbnail is within 200 px of the visible part of its list. */
export function Thumbnail({ screenImage, call }: { screenImage: ScreenImage; call?: Call }) {
  const canvas = useRef<HTMLCanvasElement>(null)
  const [isNearViewport, setIsNearViewport] = useState(false)
  const source = useRenderedImages(isNearViewport ? screenImage : undefined)[0]?.canvas

  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => setIsNearViewport(entries.at(-1)!.isIntersecting),
      {
        root: canvas.current!.closest('ol'),
        rootMargin: '0px 200px',
      },
    )
    observer.observe(canvas.current!)
    return () => observer.disconnect()
  }, [])

  useLayoutEffect(() => {
    if (!source) return
    const context = canvas.current!.getContext('2d')!
    const scale = Math.min(SIZE.width / source.width, SIZE.height / source.height)
    context.reset()
    context.translate((SIZE.width - source.width * scale) / 2, (SIZE.height - source.height * scale) / 2)
    context.imageSmoothingQuality = 'high'
    context.drawImage(source, 0, 0, source.width * scale, source.height * scale)
    context.fillStyle = '#7c3aed'
    context.strokeStyle = '#fff'
    context.lineWidth = 2
    for (const { x, y } of call ? getTargets(call) : []) {
      context.beginPath()
      context.arc(x * scale, y * scale, 7, 0, 2 * Math.PI)
      context.fill()
      context.stroke()
    }
  }, [source, call])

  return <canvas ref={canvas} class="thumbnail" {...SIZE} aria-hidden="true" />
}
