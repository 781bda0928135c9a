import { getActionName, getTargets, type Call } from '../../../core/call.ts'
import { rectFromEdges, growRect, type Point, type Rect } from '../../../core/geometry.ts'
import { getMaskRects, type Mask } from '../../../core/mask.ts'
import type { MaskedArea } from '../model/masked-areas.ts'

/** The shapes drawn over a screen. */
export interface Annotations {
  calls?: Call[]
  /** The calls of the live model in a drift run, drawn in a second colour. */
  liveCalls?: Call[]
  changed?: Rect[]
  maskedAreas?: MaskedArea[]
}

/** Open in the middle, so that the label of what was clicked stays readable. */
const CROSSHAIR = 'M0 -13v-6M0 13v6M-13 0h-6M13 0h6'
const HEADINGS: Record<string, number> = { right: 0, down: 90, left: 180, up: 270 }

/** `unit` is the number of screen pixels per CSS pixel. It keeps the annotation size constant at any zoom. */
export function AnnotationLayer({ annotations, unit }: { annotations: Annotations; unit: number }) {
  return (
    <>
      {annotations.maskedAreas?.map((area) =>
        area.pixels === undefined ? (
          <Box rect={growRect(area, unit)} kind={`masked ${area.compared}`} />
        ) : (
          <MaskShape mask={area} />
        ),
      )}
      {annotations.changed?.map((rect) => (
        <Box rect={growRect(rect, 3.5 * unit)} kind="changed" />
      ))}
      {annotations.liveCalls?.map((call) => (
        <CallAnnotation call={call} unit={unit} kind="call other" />
      ))}
      {annotations.calls?.map((call) => (
        <CallAnnotation call={call} unit={unit} kind="call" />
      ))}
    </>
  )
}

export function Box({ rect: { x, y, width, height }, kind }: { rect: Rect; kind: string }) {
  return <rect class={`annotation ${kind}`} x={x} y={y} width={width} height={height} />
}

/** Only the masked pixels are tinted, so that content inside an outline is seen to be compared. */
function MaskShape({ mask }: { mask: Mask }) {
  const path = getMaskRects(mask).map(({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}z`)
  return <path class="annotation masked pixels" d={path.join('')} />
}

function CallAnnotation({ call, unit, kind }: { call: Call; unit: number; kind: string }) {
  const { region, scroll_direction: direction } = call.input
  if (getActionName(call) === 'zoom' && Array.isArray(region)) {
    const [x0 = 0, y0 = 0, x1 = 0, y1 = 0] = region.map(Number)
    return <Box rect={rectFromEdges(x0, y0, x1, y1)} kind={kind} />
  }
  const points = getTargets(call)
  const [from, to] = points
  if (!from) return null
  const arrow = to
    ? {
        heading: (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI,
        length: getDistance(from, to) / unit,
      }
    : typeof direction === 'string' && { heading: HEADINGS[direction] ?? 0, length: 44 }
  // The live model's ring is the wider, so that both show where the two agree.
  const outerCircle = kind.includes('other') ? getCirclePath(24) : ''
  const shape = arrow
    ? `${getCirclePath(6)}M6 0H${arrow.length}m-9 -7l9 7l-9 7`
    : `${getCirclePath(13)}${CROSSHAIR}${/^(double|triple)/.test(getActionName(call)) ? getCirclePath(19) : ''}`
  return (
    <g
      class={`annotation ${kind}`}
      data-action={getActionName(call)}
      transform={`translate(${from.x + 0.5} ${from.y + 0.5}) scale(${unit}) rotate(${arrow ? arrow.heading : 0})`}
    >
      <path class="halo" d={shape + outerCircle} />
      <path d={shape + outerCircle} />
    </g>
  )
}

function getCirclePath(radius: number): string {
  return `M${-radius} 0a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`
}

function getDistance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y)
}
