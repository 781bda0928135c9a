import { useEffect, useMemo, useState } from 'preact/hooks'
import type { Rect } from '../../../core/geometry.ts'
import { Caption, Figure, type LabeledScreen } from './figure.tsx'
import type { RenderResult } from './render.ts'
import { renderDiffOverlay } from './pixel-diff.ts'
import { Screen, type Selection } from './screen.tsx'

export interface ViewProps {
  sides: [LabeledScreen, LabeledScreen]
  rendered: RenderResult[]
  /** The changed areas. */
  areas: Rect[]
  view?: Rect
  selection?: Selection
}

function SideScreen({ sides, rendered, view, selection, sideIndex }: ViewProps & { sideIndex: 0 | 1 }) {
  const side = sides[sideIndex]
  const label = view ? `${side.label}, close up` : side.label
  return (
    <Screen
      rendered={rendered[sideIndex]}
      label={label}
      view={view}
      annotations={side}
      selection={selection}
    />
  )
}

export function SideBySide(props: ViewProps & { isOverview?: boolean }) {
  return (
    <div class="pair">
      {([0, 1] as const).map((sideIndex) => (
        <Figure
          caption={
            props.isOverview ? (
              <span class="muted">{props.sides[sideIndex].label}, the whole screen</span>
            ) : (
              <Caption side={props.sides[sideIndex]} />
            )
          }
        >
          <SideScreen {...props} sideIndex={sideIndex} />
        </Figure>
      ))}
    </div>
  )
}

function Slider(props: ViewProps) {
  const [percent, setPercent] = useState(50)
  const [left, right] = props.sides
  return (
    <Figure caption={[<Caption side={left} />, <Caption side={right} />]}>
      <div class="slider" style={{ '--at': `${percent}%` }}>
        <Screen rendered={props.rendered[1]} label={right.label} view={props.view} annotations={right}>
          <SideScreen {...props} selection={undefined} sideIndex={0} />
          <input
            type="range"
            step="0.5"
            value={percent}
            aria-label={`Share of ${left.label} shown`}
            onInput={(event) => setPercent(event.currentTarget.valueAsNumber)}
          />
        </Screen>
      </div>
    </Figure>
  )
}

function Blink(props: ViewProps) {
  const [sideIndex, setSideIndex] = useState<0 | 1>(0)
  useEffect(() => {
    const timer = setInterval(() => setSideIndex((index) => (index ? 0 : 1)), 500)
    return () => clearInterval(timer)
  }, [])
  return (
    <Figure caption={<Caption side={{ ...props.sides[sideIndex], skipped: undefined }} />}>
      <SideScreen {...props} sideIndex={sideIndex} />
    </Figure>
  )
}

function Overlay({ sides: [left], rendered, areas, view, selection }: ViewProps) {
  const [a, b] = rendered.map(({ canvas }) => canvas)
  const canvas = useMemo(
    () =>
      a &&
      b &&
      renderDiffOverlay(a, b, areas, left.maskedAreas?.filter((area) => area.compared === 'never') ?? []),
    [a, b, areas, left.maskedAreas],
  )
  return (
    <Figure caption={<Caption side={{ label: 'Difference', note: 'every pixel that differs is red' }} />}>
      <Screen
        rendered={{ canvas }}
        label="Difference"
        view={view}
        annotations={{ maskedAreas: left.maskedAreas }}
        selection={selection}
      />
    </Figure>
  )
}

export const VIEWS = [
  { name: 'Side by side', View: SideBySide },
  { name: 'Slider', View: Slider },
  { name: 'Blink', View: Blink },
  { name: 'Overlay', View: Overlay },
]
