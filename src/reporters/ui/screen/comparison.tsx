import { useMemo, useState } from 'preact/hooks'
import { isSameRect, isSameSize, getBounds, type Rect } from '../../../core/geometry.ts'
import { formatRect } from '../model/format.ts'
import { getCloseUpTargets, getCloseUpViewport } from '../model/zoom.ts'
import { useShortcuts } from '../shortcuts.ts'
import { SegmentedControl } from '../widgets.tsx'
import type { LabeledScreen } from './figure.tsx'
import { useRenderedImages } from './render.ts'
import { findChangedAreas } from './pixel-diff.ts'
import type { Selection } from './screen.tsx'
import { SideBySide, VIEWS } from './views.tsx'

interface Props {
  sides: [LabeledScreen, LabeledScreen]
  /** The changed areas. Computed from the pixels if absent. */
  areas?: Rect[]
  /** Whether to start in the close-up, with the changed areas outlined. */
  highlightsChanges?: boolean
  selection?: Selection
}

const MAX_ZOOM = 3

export function ScreenComparison({ sides, areas: knownAreas, highlightsChanges = false, selection }: Props) {
  const [viewIndex, setViewIndex] = useState(0)
  const [isCloseUp, setIsCloseUp] = useState(highlightsChanges)
  const [targetCounter, setTargetCounter] = useState(0)
  const [zoom, setZoom] = useState(0)
  const rendered = useRenderedImages(sides[0].screenImage, sides[1].screenImage)
  const [a, b] = rendered.map(({ canvas }) => canvas)
  const isComparable = a && b && isSameSize(a, b)
  const needsAreas = highlightsChanges || isCloseUp || viewIndex > 0
  const areas = useMemo(
    () => knownAreas ?? (isComparable && needsAreas ? findChangedAreas(a, b) : []),
    [knownAreas, a, b, needsAreas],
  )
  const targets = isComparable ? getCloseUpTargets(areas, a) : []
  const targetIndex = targetCounter % Math.max(1, targets.length)
  const target = isCloseUp ? targets[targetIndex] : undefined
  const viewport = a && target && getCloseUpViewport(target, a, 1.5 ** zoom)
  const view = viewport && !isSameRect(viewport, getBounds(a)) ? viewport : undefined
  const addOutlines = (side: LabeledScreen): LabeledScreen =>
    highlightsChanges || isCloseUp ? { ...side, changed: areas } : side
  const props = {
    sides: [addOutlines(sides[0]), addOutlines(sides[1])] satisfies [LabeledScreen, LabeledScreen],
    rendered,
    areas,
    selection,
  }
  const { View } = VIEWS[isComparable ? viewIndex : 0]!

  useShortcuts({
    ...Object.fromEntries(VIEWS.map((_, index) => [index + 1, () => setViewIndex(index)])),
    z: () => setIsCloseUp(!isCloseUp),
  })

  return (
    <div class="compare">
      <div class="toolbar">
        <SegmentedControl
          label="How to compare"
          names={VIEWS.map(({ name }) => name)}
          selectedIndex={viewIndex}
          onSelect={setViewIndex}
        />
        <SegmentedControl
          label="What to show"
          names={['Close-up', 'Whole screen']}
          selectedIndex={isCloseUp ? 0 : 1}
          onSelect={(index) => setIsCloseUp(index === 0)}
        />
        {target && (
          <>
            <div class="button-group">
              <button aria-label="Zoom out" disabled={zoom <= -MAX_ZOOM} onClick={() => setZoom(zoom - 1)}>
                −
              </button>
              <button aria-label="Zoom in" disabled={zoom >= MAX_ZOOM} onClick={() => setZoom(zoom + 1)}>
                +
              </button>
            </div>
            {targets.length > 1 && (
              <button onClick={() => setTargetCounter(targetIndex + 1)}>
                Area {targetIndex + 1} of {targets.length} ›
              </button>
            )}
            <span class="muted">{formatRect(target)}</span>
          </>
        )}
        {isComparable && needsAreas && areas.length === 0 && <span class="muted">No pixel differs.</span>}
        {a && b && !isComparable && (
          <span class="badge bad">
            The sizes differ: {a.width}×{a.height} and {b.width}×{b.height}
          </span>
        )}
      </div>
      <View {...props} view={view} />
      {view && <SideBySide {...props} isOverview />}
    </div>
  )
}
