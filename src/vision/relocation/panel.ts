import { getColours, type Frame } from '../../core/frame.ts'
import { getRight, rectFromEdges, type Point, type Rect } from '../../core/geometry.ts'
import { measureContrast } from '../masks/widen.ts'
import { SURFACE_EDGE_CONTRAST } from './scene.ts'

/** A vertical edge separates two panels if it covers this fraction of the screen's height. */
const MIN_DIVIDER_HEIGHT_RATIO = 0.6
/** A narrower area between two dividers may be a table column, whose cells the other columns identify. */
const MIN_PANEL_WIDTH_RATIO = 0.25
const ROW_SAMPLE_STEP = 4

/**
 * Returns the areas to the left and right of the panel that contains `point`, such as a sidebar. They are empty
 * unless both frames have the same dividers around `point`.
 */
export function findOtherPanels(point: Point, recorded: Frame, live: Frame): Rect[] {
  const [panel, livePanel] = [findPanel(point, recorded), findPanel(point, live)]
  if (panel.x !== livePanel.x || panel.width !== livePanel.width) return []
  if (panel.width < MIN_PANEL_WIDTH_RATIO * live.width) return []
  return [
    rectFromEdges(0, 0, panel.x, live.height),
    rectFromEdges(getRight(panel), 0, live.width, live.height),
  ].filter(({ width }) => width > 0)
}

function findPanel(point: Point, { width, height, rows }: Frame): Rect {
  const edgeHeights = new Uint32Array(width)
  for (let y = 0; y < height; y += ROW_SAMPLE_STEP) {
    const colours = getColours(rows[y]!)
    for (let x = 1; x < width; x++)
      if (
        colours[x] !== colours[x - 1] &&
        measureContrast(colours[x]!, colours[x - 1]!) >= SURFACE_EDGE_CONTRAST
      )
        edgeHeights[x]! += ROW_SAMPLE_STEP
  }
  const dividers = [...edgeHeights.keys()].filter((x) => edgeHeights[x]! >= MIN_DIVIDER_HEIGHT_RATIO * height)
  const left = dividers.findLast((x) => x <= point.x) ?? 0
  return rectFromEdges(left, 0, dividers.find((x) => x > point.x) ?? width, height)
}
