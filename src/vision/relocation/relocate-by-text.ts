import type { Frame } from '../../core/frame.ts'
import { contains, getBounds, growRect, overlaps, type Point, type Rect } from '../../core/geometry.ts'
import { readText, type TextWord } from '../ocr/index.ts'
import { createLabelAnchor, getLabel } from './anchor.ts'
import { findOtherPanels } from './panel.ts'
import { getCentre, isSameRow, Scene, type Target } from './scene.ts'
import { hasSameLabels, isSameKind } from './relocate-target.ts'

/** A scene, with the words that the text reader found in its frame. */
interface ReadScene {
  scene: Scene
  words: TextWord[]
}

/** The words in a rectangle, without spaces, whose width depends on the font. */
type Phrase = Pick<TextWord, 'text' | 'isConfirmed'>

/**
 * Maps `point` to the element of `live` whose label has the same words, in any font, size or weight. Resolves to
 * undefined unless the label's text is confirmed and identifies exactly one element.
 */
export async function relocateByText(
  point: Point,
  recordedFrame: Frame,
  liveFrame: Frame,
  { noise = [], languages }: { noise?: readonly Rect[]; languages?: readonly string[] } = {},
): Promise<Point | undefined> {
  const excludedAreas = [...noise, ...findOtherPanels(point, recordedFrame, liveFrame)]
  const recordedScene = new Scene(recordedFrame, excludedAreas)
  const target = recordedScene.getTargetAt(point)
  const label = getLabel(target)
  const anchor = label && createLabelAnchor(recordedScene, label)
  if (!anchor?.context.every((part) => isSameRow(part, anchor.text))) return undefined
  const readScene = async (scene: Scene, frame: Frame): Promise<ReadScene> => ({
    scene,
    words: (await readText(frame, { languages })).lines.flatMap(({ words }) => words),
  })
  const [recorded, live] = await Promise.all([
    readScene(recordedScene, recordedFrame),
    readScene(new Scene(liveFrame, excludedAreas), liveFrame),
  ])
  const isSameText = (recordedText?: Rect, liveText?: Rect): boolean => {
    if (!recordedText || !liveText) return recordedText === liveText
    const [expected, actual] = [getPhrase(recorded, recordedText), getPhrase(live, liveText)]
    return isSamePhrase(expected, actual) || recordedScene.hasSameText(recordedText, live.scene, liveText)
  }

  // An unconfirmed occurrence counts as a duplicate.
  const labelText = getPhrase(recorded, anchor.text).text
  const [recordedOccurrences, liveOccurrences] = [recorded, live].map((side) =>
    side.scene.texts.filter((text) => getPhrase(side, text).text === labelText),
  )
  const hasDuplicates = recordedOccurrences!.length > 1
  const [match, ...otherMatches] = liveOccurrences!.filter((text) =>
    // A duplicate in another font, such as a heading, has no distinguishing context but its position.
    hasDuplicates && anchor.context.length === 0
      ? overlaps(text, anchor.text)
      : anchor.context.every((part) =>
          live.scene.texts.some((other) => isSameRow(other, text) && isSameText(part, other)),
        ),
  )
  if (!match || otherMatches.length > 0 || !isSameText(anchor.text, match)) return undefined
  return listCandidatePoints(point, target, anchor.text, match).find((candidate) => {
    if (!contains(getBounds(liveFrame), candidate)) return false
    const found = live.scene.getTargetAt(candidate)
    return (
      getLabel(found) === match &&
      (!target.isControl || found.isControl || contains(match, candidate)) &&
      isSameKind(target, found) &&
      hasSameLabels(target, found, isSameText)
    )
  })
}

/** A confirmed reading confirms an equal one, except for digits, where a single misread names another item. */
function isSamePhrase(a: Phrase, b: Phrase): boolean {
  const confirmedCount = [a, b].filter(({ isConfirmed }) => isConfirmed).length
  return a.text === b.text && confirmedCount >= (/\d/.test(a.text) ? 2 : 1)
}

function getPhrase({ words }: ReadScene, rect: Rect): Phrase {
  const enclosedWords = words.filter((word) => overlaps(word.rect, growRect(rect, -1)))
  return {
    text: enclosedWords.map(({ text }) => text).join(''),
    isConfirmed: enclosedWords.length > 0 && enclosedWords.every(({ isConfirmed }) => isConfirmed),
  }
}

/** The points that may correspond to `point` once `label` has become `match`, in order of preference. */
function listCandidatePoints(point: Point, target: Target, label: Rect, match: Rect): Point[] {
  const [from, to] = [getCentre(label), getCentre(match)]
  const y = point.y + to.y - from.y
  const translatedPoint = { x: point.x + match.x - label.x, y }
  if (!target.own) return [translatedPoint, { x: point.x, y }]
  const scaledPoint = { x: to.x + Math.round(((point.x - from.x) * match.width) / label.width), y }
  return [contains(label, point) ? scaledPoint : translatedPoint, to]
}
