import type { ComponentChildren } from 'preact'
import type { ScreenImage } from '../model/screen-image.ts'
import { SKIP_DESCRIPTIONS } from '../model/masked-areas.ts'
import type { Annotations } from './annotations.tsx'
import { useRenderedImages } from './render.ts'
import { Screen, type Selection } from './screen.tsx'

/** A screen image with its caption and annotations. */
export interface LabeledScreen extends Annotations {
  label: string
  note?: string
  tone?: 'good' | 'bad'
  screenImage: ScreenImage
  skipped?: keyof typeof SKIP_DESCRIPTIONS
}

export function Caption({ side }: { side: Omit<LabeledScreen, 'screenImage'> }) {
  return (
    <span class="caption">
      <b class={side.tone}>{side.label}</b>
      {side.note && <span class="muted">{side.note}</span>}
      {side.skipped && <span class="badge warn">{SKIP_DESCRIPTIONS[side.skipped]}</span>}
    </span>
  )
}

export function Figure({ caption, children }: { caption: ComponentChildren; children: ComponentChildren }) {
  return (
    <figure>
      <figcaption>{caption}</figcaption>
      {children}
    </figure>
  )
}

export function SingleScreen({ side, selection }: { side: LabeledScreen; selection?: Selection }) {
  const [rendered] = useRenderedImages(side.screenImage)
  return (
    <Figure caption={<Caption side={side} />}>
      <Screen rendered={rendered} label={side.label} annotations={side} selection={selection} />
    </Figure>
  )
}
