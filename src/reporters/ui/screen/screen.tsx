import type { ComponentChildren, TargetedPointerEvent } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { getUnion, getBounds, type Rect } from '../../../core/geometry.ts'
import { clamp } from '../model/zoom.ts'
import { Box, AnnotationLayer, type Annotations } from './annotations.tsx'
import type { RenderResult } from './render.ts'

/** The rectangle selected by dragging, shared by the screens of a step. */
export interface Selection {
  rect: Rect | undefined
  set(rect: Rect | undefined): void
}

interface Props {
  rendered: RenderResult | undefined
  label: string
  /** The viewport. Defaults to the whole screen. */
  view?: Rect
  annotations?: Annotations
  selection?: Selection
  children?: ComponentChildren
}

export function Screen({ rendered, ...props }: Props) {
  if (rendered?.canvas) return <ScreenCanvas source={rendered.canvas} {...props} />
  return <div class="screen blank">{rendered?.error}</div>
}

function ScreenCanvas({
  source,
  label,
  view = getBounds(source),
  annotations = {},
  selection,
  children,
}: Omit<Props, 'rendered'> & { source: OffscreenCanvas }) {
  const canvas = useRef<HTMLCanvasElement>(null)
  const anchor = useRef<Rect | undefined>(undefined)
  const [displayWidth, setDisplayWidth] = useState(view.width)
  const { x, y, width, height } = view

  // CSS downscaling of a canvas drops thin lines, so the canvas is drawn at its display size.
  const scale = Math.min(1, (displayWidth * devicePixelRatio) / width)
  const size = { width: Math.ceil(width * scale), height: Math.ceil(height * scale) }

  useLayoutEffect(() => {
    const context = canvas.current!.getContext('2d')!
    context.imageSmoothingQuality = 'high'
    context.drawImage(source, x, y, width, height, 0, 0, size.width, size.height)
  }, [source, x, y, width, height, scale])

  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setDisplayWidth(entry!.contentRect.width || 1))
    observer.observe(canvas.current!)
    return () => observer.disconnect()
  }, [])

  const getPixelRect = (event: TargetedPointerEvent<HTMLDivElement>): Rect => {
    const box = canvas.current!.getBoundingClientRect()
    return {
      x: x + clamp(Math.floor(((event.clientX - box.x) / box.width) * width), 0, width - 1),
      y: y + clamp(Math.floor(((event.clientY - box.y) / box.height) * height), 0, height - 1),
      width: 1,
      height: 1,
    }
  }
  const dragHandlers = selection && {
    onPointerDown(event: TargetedPointerEvent<HTMLDivElement>) {
      if (event.button !== 0 || event.pointerType === 'touch') return
      event.currentTarget.setPointerCapture(event.pointerId)
      anchor.current = getPixelRect(event)
      selection.set(undefined)
    },
    onPointerMove(event: TargetedPointerEvent<HTMLDivElement>) {
      if (anchor.current) selection.set(getUnion(anchor.current, getPixelRect(event)))
    },
    onLostPointerCapture: () => void (anchor.current = undefined),
  }

  return (
    <div
      class={`screen ${selection ? 'selectable' : ''} ${displayWidth > width * 1.4 ? 'enlarged' : ''}`}
      style={{ '--ratio': width / height }}
      {...dragHandlers}
    >
      <canvas ref={canvas} {...size} role="img" aria-label={label} />
      <svg viewBox={`${x} ${y} ${width} ${height}`} aria-hidden="true">
        <AnnotationLayer annotations={annotations} unit={width / displayWidth} />
        {selection?.rect && <Box rect={selection.rect} kind="selected" />}
      </svg>
      {children}
    </div>
  )
}
