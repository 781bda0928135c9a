import { isSameArea } from '../../core/frame.ts'
import { encloses, growRect, isSameRect, isSameSize, toRect } from '../../core/geometry.ts'
import { getAutomaticMasks, type AutomaticMask } from '../../core/mask-list.ts'
import { countMaskPixels, type Mask } from '../../core/mask.ts'
import type { Alternate, ReferenceFrame } from '../../core/reference-frame.ts'
import { quoteText } from '../../core/text.ts'
import type { Field } from '../../core/timeline.ts'
import { CARET_WIDTH } from '../../vision/masks/typed-area.ts'
import { createChange, RANK, type Change } from '../change.ts'
import { rankTextChange } from '../rank-text.ts'
import { hashAreas } from '../screens/pixel-changes.ts'

/** Two recordings of one animation differ by up to this margin, and by up to this factor in masked pixels. */
const MASK_TOLERANCE = { margin: 4, pixelRatio: 2 }

const listMasks = ({ moving, fields }: ReferenceFrame) =>
  getAutomaticMasks({ patches: [], moving, fields }).filter(({ isConditional }) => !isConditional)

const listPatterns = ({ textPatterns = [] }: ReferenceFrame) =>
  new Set(textPatterns.map(({ source, flags = '' }) => `/${source}/${flags}`))

/** Whether `reference` accepts the pixels of `alternate`. */
function isAccepted({ rect, frame }: Alternate, reference: ReferenceFrame): boolean {
  const alternates = reference.alternates.filter((other) => isSameRect(other.rect, rect))
  return (
    isSameSize(frame, reference.frame) &&
    [reference, ...alternates].some((other) => isSameArea(frame, other.frame, rect))
  )
}

/** The areas in which a difference between the two frames is not a change of the app. */
export function listUncomparedAreas(oldReference: ReferenceFrame, newReference: ReferenceFrame): Mask[] {
  const alternateAreas = [...oldReference.alternates, ...newReference.alternates]
    .map(({ rect }) => rect)
    .filter(
      (rect) => rect.width <= CARET_WIDTH || isAccepted({ rect, frame: newReference.frame }, oldReference),
    )
  return [...listMasks(oldReference), ...listMasks(newReference), ...alternateAreas]
}

/** Describes what replay compares less, or more, strictly in `newReference`. */
export function describeMaskChanges(oldReference: ReferenceFrame, newReference: ReferenceFrame): Change[] {
  const [oldMasks, newMasks] = [listMasks(oldReference), listMasks(newReference)]
  const [oldPatterns, newPatterns] = [listPatterns(oldReference), listPatterns(newReference)]
  const changes = [
    ...findUncoveredMasks(newMasks, oldMasks).map((mask) => describeMask('added', mask)),
    ...findUncoveredMasks(oldMasks, newMasks).map((mask) => describeMask('removed', mask)),
    ...[...newPatterns.difference(oldPatterns)].map((pattern) => describePattern('added', pattern)),
    ...[...oldPatterns.difference(newPatterns)].map((pattern) => describePattern('removed', pattern)),
    ...[...new Set(newReference.transientText).difference(new Set(oldReference.transientText))].map(
      describeTransientText,
    ),
    ...describeRevealedSecrets(oldReference, newReference),
    ...newReference.alternates.filter((item) => !isAccepted(item, oldReference)).map(describeAlternate),
  ]
  if (newReference.skipped && !oldReference.skipped) {
    const description = 'a screen that was compared is now skipped'
    changes.push(createChange('mask-added', 'skipped', { description, rank: RANK.alternate }))
  }
  return changes
}

function findUncoveredMasks(masks: AutomaticMask[], others: AutomaticMask[]): AutomaticMask[] {
  const isCovered = (mask: Mask, other: Mask) =>
    encloses(growRect(other, MASK_TOLERANCE.margin), mask) &&
    countMaskPixels(mask) <= MASK_TOLERANCE.pixelRatio * countMaskPixels(other)
  return masks.filter((mask) => !others.some((other) => isCovered(mask, other)))
}

function describeMask(verb: 'added' | 'removed', mask: AutomaticMask): Change {
  const size = `${mask.width}x${mask.height}`
  return createChange(`mask-${verb}`, size, {
    description: `a ${size} mask was ${verb}: ${mask.reason}`,
    rank: verb === 'added' ? RANK.mask : RANK.settings,
    areas: [toRect(mask)],
  })
}

/** A secret's field is covered in both frames, so only its `bullets` flag shows that the app stopped concealing it. */
function describeRevealedSecrets(oldReference: ReferenceFrame, { fields = [] }: ReferenceFrame): Change[] {
  const hasBullets = (list: Field[], name: string) =>
    list.some((field) => field.name === name && field.bullets)
  return fields
    .filter(({ name }) => hasBullets(oldReference.fields ?? [], name) && !hasBullets(fields, name))
    .map((field) =>
      createChange('mask-added', ['bullets', field.name], {
        description: `the field of the secret ${quoteText(field.name)} no longer shows bullets`,
        rank: RANK.errorText,
        areas: [toRect(field)],
      }),
    )
}

function describePattern(verb: 'added' | 'removed', pattern: string): Change {
  return createChange(`mask-${verb}`, pattern, {
    description: `a mask was ${verb} for text that matches ${pattern}`,
    rank: verb === 'added' ? RANK.mask : RANK.settings,
  })
}

function describeTransientText(newText: string): Change {
  return createChange('alternate-added', newText, {
    description: `the transient message ${quoteText(newText, 120)} is accepted`,
    rank: Math.max(rankTextChange(undefined, newText), RANK.mask),
    newText,
  })
}

function describeAlternate({ rect, frame }: Alternate): Change {
  const isCaret = rect.width <= CARET_WIDTH
  return createChange('alternate-added', isCaret ? 'caret' : hashAreas([frame], [rect]), {
    description: `a second appearance is accepted for ${isCaret ? 'a caret' : `a ${rect.width}x${rect.height} area`}`,
    rank: isCaret ? RANK.incidental : RANK.mask,
    areas: [rect],
  })
}
